package assessment_test

import (
	"testing"

	"prodsec/tools/assessment"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, assessment.Tools(), map[string]Rights{
		"check_assessment_readiness": {
			Arguments: `{"product_id": "PROD-003"}`,
			Granted:   Members + AndModel + AndPipeline,
		},
		"list_assessments":      {Granted: Members + AndModel},
		"get_assessment":        {Arguments: `{"assessment_id": "ASM-002"}`, Granted: Members + AndModel},
		"get_assessment_status": {Arguments: `{"assessment_id": "ASM-002"}`, Granted: Members + AndModel},
		"get_blockers":          {Arguments: `{"assessment_id": "ASM-002"}`, Granted: Members + AndModel},
		"create_assessment": {
			Arguments: `{"product_id": "PROD-003"}`,
			Granted:   Insiders,
			Prepare:   StartNextVersion,
		},
		"update_assessment_status": {
			Arguments: `{"assessment_id": "ASM-002", "status": "cancelled"}`,
			Granted:   Reviewers,
		},
	})
}
