package evidence_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools/edit"
	. "prodsec/tools/toolstest"
)

func TestCarriedEvidenceKeepsItsAge(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Advance(340 * rules.Day) // the diagram and the threat model are now 359 days old
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	f.Do(Alice, "carry_evidence", `{"product_id": "PROD-001"}`)
	Same(t, "offered", f.Readiness("PROD-001").Verdict, "NOT READY")

	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-001"}`)
	Same(t, "accepted", f.Readiness("PROD-001").Verdict, "READY")

	f.Advance(6 * rules.Day)
	Same(t, "expired", f.Readiness("PROD-001").MissingEvidence, []string{"architecture_diagram", "threat_model"})
	next := f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "6"}`).(edit.Change)
	Same(t, "still on offer", next.Report.Carriable, 2)
}
