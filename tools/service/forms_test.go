package service_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestFormsThatAskForTheService(t *testing.T) {
	f := Sample(t)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "service_status", About: []string{"PROD-005"}})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "hand_back_service", About: []string{"PROD-005"}})
}
