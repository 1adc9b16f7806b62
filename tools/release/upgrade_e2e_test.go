package release_test

import (
	"strings"
	"testing"

	"prodsec/cmd/bot/clitest"
)

// In that database the planner keeps its versions, and 6.0.1 was a patch release of 6.0.
// Each has a finding that is fixed, one that is open and a false positive.
func TestAnUpgradeKeepsPatchReleasesAndTheirFindings(t *testing.T) {
	t.Parallel()
	h := clitest.NewRestored(t, clitest.ProjectPath(t, "store/testdata/schema-19.db.gz"))
	clitest.WantText(t, "verify", h.MustRun("audit", "verify"), "3 sign-offs")
	clitest.Want(t, "live", strings.Join(liveVersions(h, "PROD-010"), " "), "6.0.1 6.0")

	for id, state := range map[string]string{"FND-001": "fixed", "FND-002": "open", "FND-003": "false_positive"} {
		for _, version := range []string{"6.0", "6.0.1"} {
			finding := h.Call("get_finding", `{"finding_id": "`+id+`", "version": "`+version+`"}`)
			clitest.Want(t, id+" in "+version, clitest.Decode[struct{ State string }](t, finding).State, state)
		}
	}
}
