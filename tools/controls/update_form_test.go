package controls_test

import (
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
	. "prodsec/tools/toolstest"
)

func TestUpdateForm(t *testing.T) {
	f := Sample(t)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "control"})
	given := card.Given{"control_id": "8.2", "status": "partial", "mappings": "NIST-AU-2"}
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "control", Given: given}, "filled")
}
