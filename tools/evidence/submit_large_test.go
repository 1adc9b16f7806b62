package evidence_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestALargeSBOMIsStoredWholeWithOrWithoutRoomOnTheDisk(t *testing.T) {
	for _, folder := range []string{".", "missing"} {
		t.Run(folder, func(t *testing.T) {
			f := Sample(t)
			temporary := t.TempDir()
			t.Setenv("TMPDIR", filepath.Join(temporary, folder))
			notes := `{"notes": "` + strings.Repeat("0123456789", 1_800_000) + `", `
			content := strings.Replace(scatest.SBOM("pkg:npm/logger@2.14.1"), "{", notes, 1)

			ctx, fileID := tools.Attach(f.As(Reviewer), "bom.json", []byte(content))
			arguments := card.Args{"product_id": "PROD-001", "evidence_type": "sbom", "file_id": fileID}
			change, err := tools.Value[evidence.Change](f.Gate.Call(ctx, card.NewRequest("submit_evidence", arguments)))
			if err != nil {
				t.Fatal(err)
			}
			stored := f.Do(Reviewer, "get_evidence_file", `{"evidence_id": "`+change.EvidenceID+`"}`).(tools.Download)
			Same(t, "the content is as it was sent", string(stored.Content) == content, true)

			left, err := os.ReadDir(temporary)
			if err != nil {
				t.Fatal(err)
			}
			Same(t, "temporary files", len(left), 0)

			// A file that has left memory cannot be read again, so it must not be stored without being scanned.
			arguments["product_id"] = "PROD-002"
			again := f.Gate.Call(ctx, card.NewRequest("submit_evidence", arguments))
			Same(t, "a second call is refused", again.Refusal != nil, folder == ".")
		})
	}
}
