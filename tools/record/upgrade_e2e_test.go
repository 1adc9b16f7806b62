package record_test

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/readiness"
	"prodsec/tools/record"
)

func TestEarlierSignOffsReplayUnderTheRulesThatTheyFroze(t *testing.T) {
	t.Parallel()
	h := NewUpgraded(t)
	WantText(t, "verify", h.MustRun("audit", "verify"), "7 sign-offs")

	for id, blocker := range map[string]string{
		"ASM-006": "not submitted as a file",
		"ASM-004": "not submitted as a file",
		"ASM-001": "none of its components",
		"ASM-005": "none of its components",
		"ASM-009": "1 blocking vulnerability",
		"ASM-002": "1 blocking vulnerability",
		"ASM-003": "1 of its 3 components",
	} {
		r := Decode[readiness.Report](t, h.Call("check_assessment_readiness", `{"product_id": "`+id+`"}`))
		isAtRisk := r.SignOff != nil && !r.SignOff.Holds
		if !isAtRisk || len(r.Blockers) != 1 || !strings.Contains(r.Blockers[0], blocker) {
			t.Errorf("%s under today's policy: %+v, %q", id, r.SignOff, r.Blockers)
		}
	}

	digest := h.MustRun("digest")
	if HasAll(digest, "SBOM", "Status Beacon") {
		t.Errorf("an earlier sign-off's thin scan is in the digest:\n%s", digest)
	}
}

func TestEarlierBundleStillVerifies(t *testing.T) {
	t.Parallel()
	h := NewUpgraded(t)
	earlier, err := zip.OpenReader(ProjectPath(t, "store/testdata/schema-6-bundle.zip"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = earlier.Close() })

	now := h.Bundle("ASM-009")
	for _, file := range earlier.File {
		content, err := fs.ReadFile(earlier, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		switch file.Name {
		case "report.html":
		case "record.json":
			head := Decode[record.Record](t, string(content)).AuditHead
			h.MustRun("audit", "verify", "--head", head)
		default:
			Want(t, file.Name, now[file.Name], string(content))
		}
	}
}

func TestASignOffAfterAnUpgradeNeedsNoSync(t *testing.T) {
	t.Parallel()
	h := NewUpgraded(t)
	defaults := h.MustRun("policy", "show", "default")
	h.WriteFile("policy.yaml", strings.Replace(defaults, "require_scan: 1", "require_scan: 0", 1))
	h.Call("revoke_sign_off", `{"assessment_id": "ASM-003", "reason": "To be given again"}`)
	h.Call("sign_off_assessment", `{"assessment_id": "ASM-003"}`)
	h.MustRun("audit", "verify")
}
