package signoff_test

import (
	"testing"

	"prodsec/tools/signoff"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, signoff.Tools(), map[string]Rights{
		"sign_off_assessment": {
			Arguments: `{"assessment_id": "PROD-010"}`,
			Granted:   Approvers,
			Prepare:   GiveCarmenAStake("imani"),
		},
		"revoke_sign_off": {
			Arguments: `{"assessment_id": "PROD-007", "reason": "x"}`,
			Granted:   Approvers,
			Prepare:   GiveCarmenAStake("grace"),
		},
	})
}
