package review

import (
	"fmt"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// findingsInPreview is how many findings a preview of a decision lists.
const findingsInPreview = 5

// A VEXPreview is what accepting a VEX file would decide.
type VEXPreview struct {
	Total    int `json:"total"`
	Blocking int `json:"blocking"`
	// Findings are the first of Total.
	Findings []scan.Finding `json:"findings"`
}

// VEXPreviewOf previews a VEX file, and restricts the call's result. It returns nil for other evidence.
func VEXPreviewOf(c *tools.Context, f rules.Facts, item rules.Evidence) (*VEXPreview, error) {
	if item.Type != rules.VEXType || item.File.ID == "" {
		return nil, nil
	}
	c.Restrict()
	findings, err := scan.Proposals(c, f, item)
	if err != nil {
		return nil, err
	}

	preview := &VEXPreview{
		Total:    len(findings),
		Findings: tools.PageOf(findings, store.Page{Limit: findingsInPreview}),
	}
	for _, finding := range findings {
		if finding.Blocking {
			preview.Blocking++
		}
	}
	return preview, nil
}

// VEXText says in a sentence what accepting a VEX file would decide.
func VEXText(p VEXPreview) string {
	if p.Total == 0 {
		return "Accepting it would decide nothing: " +
			"no statement in it is about an open finding of this product and version."
	}
	const format = "Accepting it would decide %s, %s of them blocking."
	return fmt.Sprintf(format, card.Count(p.Total, "finding"), card.Number(p.Blocking))
}
