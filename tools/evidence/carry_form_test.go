package evidence_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestCarryForm(t *testing.T) {
	f := Sample(t)
	if _, refusal := f.Try(Reviewer, "save_product", `{"product_id": "PROD-001", "version": "5"}`); refusal != nil {
		t.Fatal(refusal)
	}
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "carry_evidence", About: []string{"PROD-001"}})
}
