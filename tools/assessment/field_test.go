package assessment_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// A choice's button sets the refusal's field, so it must be one that the tool takes.
func TestANearMissNamesTheToolsOwnArgument(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for tool, arguments := range map[string]string{
		"update_service_status": `{"product_id": "ledger", "service": "DAST", "status": "running"}`,
		"hand_back_service":     `{"product_id": "ledger", "service": "DAST", "reason": "fixed"}`,
	} {
		if r := f.Refused(tools.NotFound, Reviewer, tool, arguments); r.Field != "product_id" || len(r.Choices) == 0 {
			t.Errorf("%s: got field %q and choices %v", tool, r.Field, r.Choices)
		}
	}
}
