package admin

import (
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
	return scan.Reading{SBOM: &document}.Keep(c.Tx, item.File.ID)
}
