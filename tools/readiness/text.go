package readiness

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// subtitle gives the small print under a product's title: its id, assessment, owners and target date.
func subtitle(v tools.ProductVersion) card.Text {
	assessment := "No assessment yet"
	if v.AssessmentID != "" {
		assessment = v.AssessmentID + ", " + card.Words(v.Status)
	}
	owners := "No owner"
	if len(v.Owners) > 0 {
		owners = "Owned by " + card.People(v.Owners)
	}

	parts := []string{v.ProductID, assessment, owners}
	if v.Status.Open() {
		parts = append(parts, TargetDate(v.TargetDate))
	}
	return card.Text{card.Plain(card.Join(parts...))}
}

// TargetDate turns "2027-01-22" into "Target 22 Jan 2027". It returns "" if there is no date.
func TargetDate(date string) string {
	t, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return ""
	}
	return "Target " + t.Format("2 Jan 2006")
}

// Cited gives a requirement's sources, and says if it cannot be waived.
func Cited(citations []string, unwaivable bool) string {
	sources := card.Clip(strings.Join(citations, "; "), 200)
	if unwaivable {
		return card.Join(sources, "cannot be waived")
	}
	return sources
}

// CoverageGap says in a sentence how much of the SBOMs was not assessed. It returns "" if there is no gap.
func CoverageGap(c *rules.Coverage) string {
	if c == nil || c.Gap() == "" {
		return ""
	}
	return c.Gap() + "."
}
