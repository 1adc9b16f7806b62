package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/sca"
)

type sbomCommand struct {
	Scan sbomScanCommand `cmd:"" help:"List an SBOM's known vulnerabilities. Exits 1 if one blocks. Needs no product."`
	Add  sbomAddCommand  `cmd:"" help:"Submit an SBOM as a product's evidence, and show what is wrong with it."`
}

type sbomScanCommand struct {
	File string `arg:"" help:"CycloneDX or SPDX, of at most 200 MB."`
	printing
}

func (c sbomScanCommand) Run(ctx context.Context, w World) error {
	content, err := w.readFile(c.File, sbom.MaxSize)
	if err != nil {
		return err
	}
	c.gateOnly = true
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		result, err := a.scanFile(ctx, filepath.Base(c.File), content)
		if err != nil {
			return err
		}
		result.SBOM.File = filepath.Base(c.File)
		fault, unfetched := result.Unfetched()
		switch err := a.terminal(c.JSON).Print(result, sca.FileScanCard(a.layout(), result)); {
		case err != nil:
			return err
		case unfetched && result.Counts.Blocking == 0:
			return fmt.Errorf("the advisories for %s could not be fetched: %s", fault.Feed, fault.Cause)
		case !result.Scanned:
			return errors.New("none of its components could be assessed; if it lacks advisories, run prodsec advisories sync")
		case result.Counts.Blocking > 0:
			return errNegative
		}
		return nil
	})
}

// scanFile matches an SBOM, and again if it turns out to need feeds that are missing or old.
func (a *app) scanFile(ctx context.Context, name string, content []byte) (sca.FileScan, error) {
	attached, fileID := tools.Attach(ctx, name, content)
	query := sca.FileQuery{FileID: fileID}
	result, err := tools.Value[sca.FileScan](a.gate.Call(attached, card.NewRequest("scan_sbom", query)))
	if err != nil {
		return result, err
	}
	fetched, err := a.fetchFeeds(ctx, result.Needs)
	if err != nil || !fetched {
		return result, err
	}
	return tools.Value[sca.FileScan](a.gate.Call(attached, card.NewRequest("scan_sbom", query)))
}

type sbomAddCommand struct {
	Product string `arg:"" help:"The product's id or name."`
	File    string `arg:"" help:"CycloneDX or SPDX, of at most 200 MB."`
	Scope   string `placeholder:"NAME" help:"The part of the product, such as backend. It replaces only an SBOM of the same scope. By default, the SBOM's own subject."`
	printing
}

func (c sbomAddCommand) Run(ctx context.Context, w World) error {
	return evidenceAddCommand{Product: c.Product, Type: rules.SBOMType, File: c.File, Scope: c.Scope, printing: c.printing}.Run(ctx, w)
}
