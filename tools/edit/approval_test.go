package edit_test

import (
	"testing"

	"prodsec/tools"
	"prodsec/tools/assessment"
	. "prodsec/tools/toolstest"
)

func TestDecisionIsStaleOnlyIfWhatItDecidesChanged(t *testing.T) {
	f := Sample(t)
	carmen := Person("carmen", tools.Member)
	acceptAsShown := func() string {
		shown := f.Do(Reviewer, "get_assessment", `{"assessment_id": "ASM-002"}`).(assessment.Assessment)
		return `{"evidence_id": "EVD-008", "decision": "accept", "seen": "` + shown.Token + `"}`
	}

	accept := acceptAsShown()
	f.Do(carmen, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "SBOM", "text": "newer"}`)
	refusal := f.Refused(tools.Stale, Reviewer, "review_evidence", accept)
	Same(t, "what changed", refusal.Details, []string{"carmen@example.com submitted SBOM (EVD-022)"})

	accept = acceptAsShown()
	f.Settings.Policy = Policy(t, "base_evidence: [sbom]")
	f.Configure(f.Settings)
	refusal = f.Refused(tools.Stale, Reviewer, "review_evidence", accept)
	Same(t, "what changed", refusal.Details, []string{"The policy changed"})

	accept = acceptAsShown()
	f.Do(carmen, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "threat model", "text": "other"}`)
	f.Do(Reviewer, "review_evidence", accept)
}

func TestAStakeOutlastsOwnership(t *testing.T) {
	f := Sample(t)
	owningAdmin := Person("alice", tools.Admin)
	f.Do(owningAdmin, "reassign_owner", `{"from": "alice@example.com", "to": "bob@example.com"}`)

	const dropAI = `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`
	const passDAST = `{"product_id": "PROD-001", "service": "DAST", "status": "complete"}`
	f.Refused(tools.Forbidden, owningAdmin, "save_product", dropAI)
	f.Refused(tools.Forbidden, owningAdmin, "update_service_status", passDAST)
}
