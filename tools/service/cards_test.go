package service_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestCards(t *testing.T) {
	f := Sample(t)
	const block = `{"product_id": "PROD-001", "service": "DAST", "status": "blocked", "reason": "No login"}`
	f.GoldenProposal(Reviewer, "update_service_status", block)
	f.GoldenCall(Reviewer, "update_service_status", block)
	f.GoldenCall(Reviewer, "update_service_status", block, "unchanged")

	const handBack = `{"product_id": "PROD-001", "service": "DAST", "reason": "The login works"}`
	f.GoldenProposal(Alice, "hand_back_service", handBack)
	f.GoldenCall(Alice, "hand_back_service", handBack)
}

func TestForms(t *testing.T) {
	f := Sample(t)
	for _, form := range []string{"block", "fail", "hand_back"} {
		f.GoldenForm(Reviewer, tools.FormRequest{Form: form, About: []string{"ASM-001"}, Topic: "DAST"})
	}
}
