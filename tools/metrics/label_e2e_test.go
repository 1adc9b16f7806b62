package metrics_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
)

func TestAReportFromBeforeItsLabelLeadsWithThat(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	h.Call("save_product", `{"product_id": "PROD-003", "labels": {"Tier": "1"}}`)
	const warning = "No product in service had this label at the end of Q4 2026. A label counts only from"
	head, _, _ := strings.Cut(h.MustRun("report", "--label", "Tier=1", "--html", "q4.html"), "Opened")
	WantText(t, "what stands above the figures", head, warning)
	WantText(t, "the page", ReadFile(t, filepath.Join(h.Dir, "q4.html")), warning)
	WantNoText(t, "a later period", h.MustRun("report", "--label", "Tier=1", "--from", "2027-01-01"), "counts only")
}
