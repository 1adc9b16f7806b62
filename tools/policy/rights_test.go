package policy_test

import (
	"testing"

	"prodsec/config"
	"prodsec/tools/policy"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	inForce := Policy(t, string(config.DefaultPolicy))
	CheckRights(t, policy.Tools(), map[string]Rights{
		"explain_policy":       {Granted: Members + AndModel},
		"preview_requirements": {Arguments: `{"product_id": "PROD-003", "add": "AI"}`, Granted: Members + AndModel},
		"diff_policy": {
			Arguments: `{"file_id": "FILE_ID"}`,
			File:      string(inForce.Frozen()),
			Granted:   Reviewers,
		},
		"adopt_policy": {Granted: Admins},
		"get_kept_policy": {
			Arguments: `{"digest": "` + inForce.Digest + `"}`,
			Granted:   Members,
			Prepare:   func(f *Fixture) { f.Do(Admin, "adopt_policy", `{}`) },
		},
	})
}
