package release_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestPatchCards(t *testing.T) {
	f := withChanges(t)
	f.GoldenCall(Reviewer, "get_patch_release", version("6.0.1"))
	f.GoldenCall(imani, "get_patch_release", version("6.0.1"), "owner")
	f.GoldenCall(Reviewer, "get_patch_release", version("6.0.2"), "obstacles")
	f.GoldenCall(Reviewer, "get_patch_release", `{"product_id": "PROD-001"}`, "first_version")
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "PROD-010"}`, "patch_due")
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`, "carried")
	f.GoldenCall(Reviewer, "approve_patch_release", version("6.0.1"))
	f.GoldenForm(imani, tools.FormRequest{Form: "patch", About: []string{planner}})
}

func TestLiveVersionCards(t *testing.T) {
	f := signedWithSBOM(t, router)
	f.GoldenCall(Member, "list_live_versions", `{"product_id": "PROD-001"}`, "none")
	f.GoldenCall(imani, "save_product", `{"product_id": "PROD-010", "keeps_versions": true}`, "keeps_versions")
	f.start("6.1")
	f.review(f.sendSBOM(planner, newLogger), "accept")
	f.patch("6.1")
	f.GoldenProposal(Reviewer, "end_version", version("6.0"))

	f.sync(routerFlaw)
	f.GoldenCall(Member, "list_live_versions", `{"product_id": "PROD-010"}`)
	f.GoldenCall(Member, "check_assessment_readiness", version("6.0"), "at_risk")
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "end_version", About: []string{planner}})
	f.GoldenCall(Reviewer, "end_version", version("6.0"))
	f.GoldenCall(Member, "check_assessment_readiness", version("6.0"), "ended")
}
