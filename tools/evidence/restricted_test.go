package evidence_test

import (
	"strings"
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// The link to a product's vault is evidence, and the address of its test site is one of its details.
func TestRestrictedDataGoesOnlyToInsiders(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	insiders := map[tools.Caller]bool{Member: false, Bob: false, Alice: true, Reviewer: true}
	for tool, arguments := range map[string]string{
		"get_evidence_status": `{"assessment_id": "ASM-001"}`,
		"get_product_info":    `{"product_id": "PROD-001"}`,
	} {
		for who, isInsider := range insiders {
			call, _ := f.Try(who, tool, arguments)
			result := string(call.JSON())
			shown := strings.Contains(result, "staging.") || strings.Contains(result, "vault.")
			if shown != isInsider || call.Private() != isInsider {
				t.Errorf("%s for %s: shown %v, private %v", tool, who.Email, shown, call.Private())
			}
		}
	}
}

func TestADownloadIsForTheAskerAlone(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	call, refusal := f.Try(Alice, "get_evidence_file", `{"evidence_id": "EVD-001"}`)
	if refusal != nil || !call.Private() {
		t.Errorf("got refusal %v, private %v", refusal, call.Private())
	}
}
