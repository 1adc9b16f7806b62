package store_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
)

func TestABackupOfARunningBotRestores(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "")
	h.MustRun("sbom", "add", "PROD-001", "bom.json")
	stop := h.Serve()
	for range 20 {
		h.Mention(Member, General, "is PROD-001 ready?")
	}
	h.MustRun("backup", "copy.db")
	stop()

	content := func() string { return h.MustRun("export") + h.MustRun("evidence", "get", "EVD-022") }
	before := content()
	h.MustFail("backup", "copy.db")  // the file exists
	h.MustFail("restore", "copy.db") // the database is not empty
	info, err := os.Stat(filepath.Join(h.Dir, "copy.db"))
	if err != nil {
		t.Fatal(err)
	}
	if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		t.Errorf("others can open the backup: %v", info.Mode())
	}

	h.Env["PRODSEC_DB"] = storetest.Address(t)
	h.MustFail("restore", "bom.json")
	h.MustRun("init")
	h.MustRun("restore", "copy.db")
	Want(t, "products and files", content(), before)
	WantText(t, "findings", h.Ask("vulnerabilities PROD-001"), "CVE-2027-0001")
	WantText(t, "searches", h.Ask("how do I write a threat model?"), "STRIDE")
	WantText(t, "the next id", h.Call("create_assessment", `{"product_id": "PROD-002"}`), "ASM-010")
	h.MustRun("audit", "verify")
}
