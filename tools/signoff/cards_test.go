package signoff_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestCards(t *testing.T) {
	f := Sample(t)
	f.GoldenCall(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "revoke", About: []string{"PROD-010"}})
	f.GoldenCall(Reviewer, "revoke_sign_off", `{"assessment_id": "PROD-010", "reason": "Too soon"}`)

	_, refusal := f.Try(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-001"}`)
	f.Golden("sign_off_assessment.refused", tools.Call{Refusal: refusal}.Card(f.Layout()))
}
