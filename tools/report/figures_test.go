package report_test

import (
	"fmt"
	"testing"

	"prodsec/tools/portfolio"
	. "prodsec/tools/toolstest"
)

func TestPortfolioFigures(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for by, want := range map[string][]string{
		"state": {
			"no assessment 1", "not ready 3", "ready for testing 3",
			"awaiting sign-off 1", "signed off 1", "cancelled 1",
		},
		"missing_evidence": {
			"Test credentials 4", "Threat model 4", "Architecture diagram 3", "Firmware image 2", "SBOM 2",
		},
	} {
		figures := f.Do(Member, "summarize_portfolio", `{"group_by": "`+by+`"}`).(portfolio.Summary)
		var got []string
		for _, group := range figures.Groups {
			got = append(got, fmt.Sprint(group.Name, " ", group.Products))
		}
		Same(t, by, got, want)

		// The open assessments are 5, 12, 16, 21, 28, 45 and 70 days old.
		Same(t, "the median age", *figures.All.MedianAgeDays, 21)
		Same(t, "the oldest", *figures.All.OldestDays, 70)
	}
}
