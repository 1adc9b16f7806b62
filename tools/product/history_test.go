package product_test

import (
	"testing"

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
