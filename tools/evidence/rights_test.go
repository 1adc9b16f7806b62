package evidence_test

import (
	"testing"

	"prodsec/tools/evidence"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, evidence.Tools(), map[string]Rights{
		"get_evidence_status": {Arguments: `{"assessment_id": "ASM-002"}`, Granted: Members + AndModel},
		"submit_evidence": {
			Arguments: `{"product_id": "PROD-003", "evidence_type": "sbom", "text": "x"}`,
			Granted:   Insiders + AndPipeline,
		},
		"retract_evidence": {
			Arguments: `{"evidence_id": "EVD-008"}`,
			Granted:   "owner owning-reviewer", // both are Carmen, who submitted it
		},
		"carry_evidence": {
			Arguments: `{"product_id": "PROD-003"}`,
			Granted:   Insiders,
			Prepare:   StartNextVersion,
		},
		"review_evidence": {
			Arguments: `{"evidence_id": "EVD-008", "decision": "accept"}`,
			Granted:   Approvers,
		},
		"accept_carried_evidence": {
			Arguments: `{"assessment_id": "PROD-003"}`,
			Granted:   Approvers,
			Prepare: func(f *Fixture) {
				StartNextVersion(f)
				f.Do(Admin, "carry_evidence", `{"product_id": "PROD-003"}`)
			},
		},
		"check_evidence":    {Arguments: `{"evidence_id": "EVD-008"}`, Granted: Insiders + AndModel},
		"place_evidence":    {Granted: Members},
		"get_evidence_file": {Arguments: `{"evidence_id": "EVD-008"}`, Granted: Insiders},
	})
}
