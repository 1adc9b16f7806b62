package release_test

import (
	"testing"

	"prodsec/tools/queue"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func TestNobodyIsAskedForWhatAPatchReleaseWouldCarry(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	listed := func() (texts []string) {
		for _, b := range f.Do(Member, "survey_blockers", `{}`).(report.Survey).Blockers {
			if b.ProductID == planner {
				texts = append(texts, string(b.WaitingOn)+": "+b.Text)
			}
		}
		return texts
	}
	owed := func() int { return len(f.Do(imani, "get_worklist", `{}`).(queue.Worklist).Owned[0].Owes) }

	f.start("6.0.1")
	missing := []string{"team: Architecture diagram: missing", "team: SBOM: missing", "team: Test credentials: missing"}
	Same(t, "the digest before its SBOM", listed(), missing)
	Same(t, "owed before its SBOM", owed(), 3)

	f.review(f.sendSBOM(planner, router), "accept")
	Same(t, "the digest", listed(), []string{"security: Patch release: awaiting approval"})
	Same(t, "the list of blockers", f.blocked(), []string{"6.0.1"})
	Same(t, "owed", owed(), 0)
	f.GoldenCall(imani, "get_worklist", `{}`, "patch_due")

	f.scan(map[string]string{"sql-injection": "error"})
	Same(t, "owed once a finding stops the patch release", owed(), 3)
}
