package service_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// The button of a choice sets the refusal's field, so the tool must have an argument of that name.
func TestANearMissNamesTheToolsOwnArgument(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for tool, arguments := range map[string]string{
		"update_service_status": `{"product_id": "ledger", "service": "DAST", "status": "running"}`,
		"hand_back_service":     `{"product_id": "ledger", "service": "DAST", "reason": "fixed"}`,
	} {
		refusal := f.Refused(tools.NotFound, Reviewer, tool, arguments)
		if refusal.Field != "product_id" || len(refusal.Choices) == 0 {
			t.Errorf("%s: got field %q and choices %v", tool, refusal.Field, refusal.Choices)
		}
	}
}
