package service_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestHandingBackMovesTheBlockerAndKeepsIt(t *testing.T) {
	f := Sample(t)
	elena := Person("elena", tools.Member)
	f.Do(elena, "hand_back_service", `{"product_id": "PROD-005", "service": "dast", "reason": "patched"}`)
	blocker := f.Readiness("PROD-005").BlockerDetails[0]
	Same(t, "the blocker", blocker.Text, "DAST: blocked (handed back: patched)")
	Same(t, "who must act", blocker.WaitingOn, rules.Security)

	f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-005", "service": "DAST", "status": "running"}`)
	Same(t, "the blocker", f.Readiness("PROD-005").Blockers[0], "DAST: failed, and not yet passed again")
}
