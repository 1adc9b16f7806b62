package assessment_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestOpenAndStatusForms(t *testing.T) {
	f := Sample(t)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "open_assessment", About: []string{"PROD-002"}})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "assessment_status", About: []string{"PROD-001"}})
}
