package waiver_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestCards(t *testing.T) {
	f := Sample(t)
	const request = `{"product_id": "PROD-002", "requirement": "sbom", "reason": "Later", "expires": "2027-02-01"}`
	f.GoldenProposal(Bob, "request_waiver", request)
	f.GoldenCall(Bob, "request_waiver", request)
	f.GoldenCall(Reviewer, "decide_waiver", `{"waiver_id": "WVR-002", "decision": "grant"}`)
	f.GoldenCall(Reviewer, "decide_waiver", `{"waiver_id": "WVR-002", "decision": "revoke", "reason": "No"}`, "revoked")
}

func TestForms(t *testing.T) {
	f := Sample(t)
	f.GoldenForm(Bob, tools.FormRequest{Form: "waiver", About: []string{"PROD-002"}, Topic: "sbom"})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "deny", About: []string{"ASM-001"}, Topic: "DAST"})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "revoke_waiver", About: []string{"ASM-001"}, Topic: "DAST"})
}
