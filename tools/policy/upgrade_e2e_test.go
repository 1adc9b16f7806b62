package policy_test

import (
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/readiness"
)

func TestOldDefaultsArePointedOut(t *testing.T) {
	t.Parallel()
	h := NewUpgraded(t)
	h.WriteFile("policy.yaml", h.MustRun("policy", "show", "default"))
	_, out, _ := h.Run("policy", "check")
	WantNoText(t, "today's defaults", out, "warning")

	for path, text := range h.Bundle("ASM-009") {
		if strings.HasPrefix(path, "policies/") {
			h.WriteFile("policy.yaml", text) // as init wrote it
		}
	}
	_, diagnosis, _ := h.Run("doctor")
	for _, out := range []string{h.MustRun("policy", "check"), diagnosis} {
		unwrapped := strings.Join(strings.Fields(out), " ")
		WantText(t, "the warnings", unwrapped,
			"line 75: block has the old default",
			"line 77: require_scan has the old default",
		)
	}

	result := h.Call("check_assessment_readiness", `{"product_id": "ASM-009"}`)
	kept := Decode[readiness.Report](t, result).SignOff
	if !kept.Holds || len(kept.ChangedSince) > 0 {
		t.Errorf("the same file has come to mean something else: %+v", kept)
	}
}
