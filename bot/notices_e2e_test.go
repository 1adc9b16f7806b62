package bot_test

import (
	"testing"
	"testing/synctest"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestSecurityHearsOfEverythingThatTurnsToIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSecurityHearsOfEverythingThatTurnsToIt)
}

func testSecurityHearsOfEverythingThatTurnsToIt(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-005", "owners": ["bob@example.com"]}`)
	h.ClickNear(Bob, h.Slash(Bob, "/readiness", "Ledger Core", "DAST: failed"), "DAST: failed", "It is fixed")
	h.SubmitForm(Bob, "what you have done", Fields{"Reason": "Patched"})
	h.Expect("You handed DAST back")
	h.ExpectNotice(Reviewer, "handed back: Patched", "Resume")

	h.CallAs("imani", "save_product", `{
		"product_id": "PROD-010", "answers": {"has_ai_ml": false, "has_web_interface": true}
	}`)
	h.CallAs("imani", "request_waiver", `{
		"product_id": "PROD-010", "requirement": "threat_model", "reason": "later", "expires": "`+h.DaysAhead(1)+`"
	}`)
	h.Call("decide_waiver", `{"waiver_id": "WVR-004", "decision": "grant"}`)
	h.ExpectNotice(Reviewer, "READY, and not started: SAST")

	h.CompleteServices("PROD-010", "SAST", "DAST", "Penetration Testing")
	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	h.Advance(2 * rules.Day)
	h.ExpectNotice(Reviewer, "the waiver behind the sign-off has lapsed", "Revoke the sign-off")

	// The only reviewer owns this one, so the admins are told.
	h.Call("save_product", `{"product_id": "PROD-002", "owners": ["riley@example.com"]}`)
	h.DirectMessage(Reviewer, "sbom for PROD-002: none")
	h.Click(Reviewer, h.Expect("Please confirm"), "Confirm")
	h.Expect("You submitted SBOM")
	h.ExpectNotice(Admin, "IoT Gateway Hub", "Accept")
}
