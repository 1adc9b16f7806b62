package product_test

import (
	"testing"

	"prodsec/tools/edit"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func TestHistoryIsPagedNewestFirst(t *testing.T) {
	f := Sample(t)
	page := f.Do(Reviewer, "get_history", `{"product_id": "PROD-003", "offset": 1, "limit": 1}`).(product.History)
	Same(t, "the total", page.Total, 9)
	Same(t, "the events", len(page.Events), 1)
	Same(t, "the summary", page.Events[0].Summary, "rejected Threat model")
	Same(t, "the reason", page.Events[0].Reason, "it leaves out the refund flow")
}

func TestNamingAnAssessedVersionStartsAnother(t *testing.T) {
	f := Empty(t)
	f.Do(Bob, "save_product", `{"name": "Nameless", "target_date": "2027-03-01"}`)
	change := f.Do(Bob, "save_product", `{"product_id": "Nameless", "version": "2.0"}`).(edit.Change)
	Same(t, "the assessment", change.AssessmentID, "")
}
