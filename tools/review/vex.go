package review

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A VEXPreview is what accepting a VEX file would decide.
type VEXPreview struct {
	Total    int `json:"total"`
	Blocking int `json:"blocking"`
	// Findings are the first of Total.
	Findings []scan.Finding `json:"findings"`
}

// VEXPreviewOf returns nil for evidence that is not a VEX file.
func VEXPreviewOf(c *tools.Context, f rules.Facts, item rules.Evidence) (*VEXPreview, error) {
	if item.Type != rules.VEXType || item.File.ID == "" {
		return nil, nil
	}
	c.Restrict()
	findings, err := scan.Proposals(c, f, item)
	p := &VEXPreview{Total: len(findings), Findings: tools.Window(findings, store.Page{Limit: 5})}
	for _, found := range findings {
		if found.Blocking {
			p.Blocking++
		}
	}
	return p, err
}
