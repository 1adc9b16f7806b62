package intake_test

import (
	"testing"

	"prodsec/tools/intake"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	contradict := func(f *Fixture) { sendSBOM(t, f, "PROD-003", "pypi/torch@2.1") }
	CheckRights(t, intake.Tools(), map[string]Rights{
		"suggest_answers": {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		"dismiss_contradiction": {
			Arguments: `{"product_id": "PROD-003", "field": "has_ai_ml", "reason": "Only for arrays"}`,
			Granted:   Approvers,
			Prepare:   contradict,
		},
		"place_intake":             {Granted: Members},
		"suggest_from_file":        {Arguments: `{"file_id": "FILE_ID"}`, File: "It uses an LLM.", Granted: Members},
		"read_clues":               {Arguments: `{"assessment_ids": ["ASM-002"]}`, Granted: Admins},
		"ask_about_contradictions": {Granted: Admins},
	})
}
