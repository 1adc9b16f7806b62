package release_test

import (
	"testing"

	"prodsec/tools/release"
	. "prodsec/tools/toolstest"
)

// signCarmensPlanner signs off the planner, and gives it to Carmen.
func signCarmensPlanner(f *Fixture) {
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "owners": ["carmen@example.com"]}`)
}

func TestRights(t *testing.T) {
	CheckRights(t, release.Tools(), map[string]Rights{
		"list_live_versions": {Arguments: `{"product_id": "PROD-007"}`, Granted: Members + AndModel},
		"end_version": {
			Arguments: version("6.0"),
			Granted:   Approvers + " as-admin",
			Prepare:   signCarmensPlanner,
		},
		"get_patch_release": {
			Arguments: version("6.0.1"),
			Granted:   Insiders + AndModel,
			Prepare:   signCarmensPlanner,
		},
		"approve_patch_release": {Arguments: version("6.0.1"), Granted: Approvers, Prepare: signCarmensPlanner},
		"retire_scan_scope": {
			Arguments: retirement("frontend"),
			Granted:   Approvers,
			Prepare: func(f *Fixture) {
				signedWithScopes(fixture{f, t}).save(`"owners": ["carmen@example.com"]`)
			},
		},
		"warn_of_deadlines": {Arguments: `{"product_ids": ["PROD-007"]}`, Granted: Admins},
		"note_risks":        {Arguments: `{"product_ids": ["PROD-007"]}`, Granted: Admins},
	})
}
