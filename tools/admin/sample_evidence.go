package admin

import (
	"cmp"
	"fmt"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// keepSampleFile stores the file that the evidence names, if it names one. It reads and matches an SBOM.
func keepSampleFile(c *tools.Context, item *rules.Evidence) error {
	if item.File.Name == "" {
		return nil
	}
	content, err := config.SampleFile(item.File.Name)
	if err != nil {
		return err
	}
	item.File, err = c.KeepFile(item.File.Name, content)
	if err != nil {
		return err
	}
	if item.Type != rules.SBOMType {
		return nil
	}

	document, err := sbom.Read(content)
	if err != nil {
		return fmt.Errorf("read %s: %w", item.File.Name, err)
	}
	item.Scope = rules.Fold(document.Subject.Scope())
	reading := scan.Reading{SBOM: &document}
	if err := reading.Keep(c.Tx, item.File.ID); err != nil {
		return err
	}
	return backdateFindings(c, *item)
}

// backdateFindings gives an SBOM's findings the date of its review or, if it has none, of its submission.
func backdateFindings(c *tools.Context, item rules.Evidence) error {
	file, err := c.SBOMFile(item.File.ID)
	if err != nil {
		return err
	}
	inventory, err := c.Inventory(file.Inventory)
	if err != nil {
		return err
	}
	findings, err := c.Findings(inventory.ID)
	if err != nil {
		return err
	}
	for i := range findings {
		findings[i].FoundAt = cmp.Or(item.Reviewed.At, item.Submitted.At)
	}
	return c.SetFindings(inventory, findings)
}
