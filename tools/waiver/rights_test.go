package waiver_test

import (
	"testing"

	. "prodsec/tools/toolstest"
	"prodsec/tools/waiver"
)

func TestRights(t *testing.T) {
	CheckRights(t, waiver.Tools(), map[string]Rights{
		"request_waiver": {
			Arguments: `{"product_id": "PROD-003", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"}`,
			Granted:   Insiders,
		},
		"decide_waiver": {
			Arguments: `{"waiver_id": "WVR-002", "decision": "grant"}`,
			Granted:   Approvers,
			Prepare:   GiveCarmenAStake("farid"),
		},
	})
}
