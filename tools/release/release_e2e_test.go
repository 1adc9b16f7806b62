package release_test

import (
	"strings"
	"testing"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/release"
)

func liveVersions(h *clitest.Harness, product string) []string {
	list := clitest.Decode[release.LiveVersions](h.TB, h.Call("list_live_versions", `{"product_id": "`+product+`"}`))
	return tools.Convert(list.Versions, func(v release.LiveVersion) string { return v.Version })
}

func TestAPatchReleaseFromTheProductsCard(t *testing.T) {
	t.Parallel()
	h := clitest.ServeSample(t, clitest.Roles)
	signedOff := h.Slash(clitest.Reviewer, "/readiness", "PROD-007", "SIGNED OFF")
	h.Click(clitest.Reviewer, signedOff, "Patch release")
	h.SubmitForm(clitest.Reviewer, "Next version", clitest.Fields{"Next version": "2.3.1"})
	shown := h.Expect("Status Beacon 2.3.1", "can be approved", "No new SBOM was sent")
	h.Click(clitest.Reviewer, shown, "Approve the patch release")
	h.Expect("SIGNED OFF", "Status Beacon 2.3.1", "carried from 2.3")
	clitest.WantText(t, "verify", h.MustRun("audit", "verify"), "2 sign-offs")
	clitest.WantText(t, "the auditor's report", h.Bundle("PROD-007")["report.html"], "carried from version 2.3")
}

func TestServeTellsOwnersOfARiskThatOnlyTimeHasBrought(t *testing.T) {
	t.Parallel()
	h := clitest.NewSample(t, clitest.Roles)
	h.Call("save_product", `{"product_id": "PROD-007", "owners": ["bob@example.com"]}`)
	h.Advance(310 * rules.Day)
	stop := h.Serve()
	h.ExpectNotice(clitest.Bob, "Status Beacon 2.3 is at risk", "Architecture diagram: expired")
	stop()

	h.Advance(rules.Day)
	h.Call("note_risks", `{"product_ids": ["PROD-007"]}`)
	clitest.Want(t, "entries", strings.Count(h.History("PROD-007"), "is at risk"), 1)
}

// In that database the planner has signed off 6.0 and 6.1, and begun 7.0.
// The beacon has signed off 2.3 and 2.4, and gone back to 2.3.
func TestAnUpgradeKeepsWatchingWhatWasWatched(t *testing.T) {
	t.Parallel()
	h := clitest.NewRestored(t, clitest.ProjectPath(t, "store/testdata/schema-15.db.gz"))
	clitest.WantText(t, "verify", h.MustRun("audit", "verify"), "4 sign-offs")
	clitest.Want(t, "the planner's", strings.Join(liveVersions(h, "PROD-010"), " "), "6.1")
	clitest.Want(t, "the beacon's", strings.Join(liveVersions(h, "PROD-007"), " "), "2.4 2.3")

	clitest.WantText(t, "the SBOM from before the upgrade", h.MustFail("call", "approve_patch_release", version("7.0")),
		"is contradicted: Does it use third-party components?", "offer the last version's evidence")
	h.Call("carry_evidence", `{"product_id": "PROD-010"}`)
	h.Call("dismiss_contradiction", `{"product_id": "PROD-010", "field": "has_third_party_components", "reason": "x"}`)
	h.Call("approve_patch_release", version("7.0"))
	clitest.WantText(t, "verify", h.MustRun("audit", "verify"), "5 sign-offs")
	for _, id := range []string{"PROD-010", "ASM-011"} {
		h.Call("revoke_sign_off", `{"assessment_id": "`+id+`", "reason": "x"}`)
	}
	clitest.Want(t, "once the later ones are revoked", strings.Join(liveVersions(h, "PROD-010"), " "), "6.0")
}

func TestAPatchIsApprovedAndAVersionEndedInPlainWords(t *testing.T) {
	t.Parallel()
	const reviewer = clitest.Reviewer
	h := clitest.ServeSample(t, clitest.Roles)
	h.Call("save_product", `{"product_id": "PROD-007", "keeps_versions": true}`)
	h.Mention(reviewer, clitest.General, "approve Status Beacon 2.3.1 as a patch, please")
	h.Click(reviewer, h.Expect("Status Beacon 2.3.1", "can be approved"), "Approve the patch release")
	h.Expect("SIGNED OFF", "Status Beacon 2.3.1")

	h.Mention(reviewer, clitest.General, "Status Beacon 2.3 is end of life now")
	h.Click(reviewer, h.Expect("End a version"), "Open the form")
	h.SubmitForm(reviewer, "no longer runs anywhere", clitest.Fields{})
	h.Expect("ended Status Beacon 2.3,")
	clitest.Want(t, "live", strings.Join(liveVersions(h, "PROD-007"), " "), "2.3.1")
}

func TestServeRecordsARiskWithoutSlack(t *testing.T) {
	t.Parallel()
	h := clitest.NewSample(t, clitest.HTTPSettings).WithoutSlack()
	h.Advance(310 * rules.Day)
	h.ServeAPI()
	h.WaitFor("the risk", func() bool { return strings.Contains(h.History("PROD-007"), "is at risk") })
}
