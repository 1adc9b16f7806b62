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
	commonFlags
}

func (c sbomScanCommand) Run(ctx context.Context, env Environment) error {
	content, err := env.readFile(c.File, sbom.MaxSize)
	if err != nil {
		return err
	}

	// Another core reads the SBOM while this one loads the policy and opens the database.
	read := sbom.ReadOnce(content)
	go func() { _, _ = read() }() // the tool gets the same result, and reports it
	name := filepath.Base(c.File)
	ctx, fileID := tools.AttachSBOM(ctx, name, content, read)
	return withApp(ctx, env, c.options(), func(ctx context.Context, a *app) error {
		return c.scan(ctx, a, name, fileID)
	})
}

func (c sbomScanCommand) scan(ctx context.Context, a *app, name, fileID string) error {
	call, err := scanWithCurrentFeeds(ctx, a, fileID)
	if err != nil {
		return err
	}
	result, err := tools.Value[sca.FileScan](call)
	if err != nil {
		return err
	}

	result.SBOM.File = name
	call.Value = result
	if err := a.out.Print(result, call.Card(a.layout)); err != nil {
		return err
	}

	blocks := result.Counts.Blocking > 0
	fault, isUnfetched := result.Unfetched()
	switch {
	case isUnfetched && !blocks:
		return fmt.Errorf("the advisories for %s could not be fetched: %s", fault.Feed, fault.Cause)
	case !result.Scanned:
		const message = "none of its components could be assessed; if it lacks advisories, run prodsec advisories sync"
		return errors.New(message)
	case blocks:
		return errNegative
	}
	return nil
}

// scanWithCurrentFeeds scans an SBOM. If it needs feeds that are missing or old, it fetches them and scans again.
func scanWithCurrentFeeds(ctx context.Context, a *app, fileID string) (tools.Call, error) {
	request := card.NewRequest("scan_sbom", sca.FileQuery{FileID: fileID})

	first := a.gate.Call(ctx, request)
	result, err := tools.Value[sca.FileScan](first)
	if err != nil {
		return tools.Call{}, err
	}
	fetched, err := a.fetchFeeds(ctx, result.Needs)
	if err != nil {
		return tools.Call{}, err
	}
	if !fetched {
		return first, nil
	}
	return a.gate.Call(ctx, request), nil
}

type sbomAddCommand struct {
	Product string `arg:"" help:"The product's id or name."`
	File    string `arg:"" help:"CycloneDX or SPDX, of at most 200 MB."`
	Scope   string `placeholder:"NAME" help:"The part of the product, such as backend. It replaces only an SBOM of the same scope. By default, the SBOM's own subject."`
	Version string `placeholder:"V" help:"The live version that it is for or, with a product's token, the next. By default, the current one."`
	serverFlag
	commonFlags
}

func (c sbomAddCommand) Run(ctx context.Context, env Environment) error {
	add := evidenceAddCommand{
		Product:     c.Product,
		Type:        rules.SBOMType,
		File:        c.File,
		Scope:       c.Scope,
		Version:     c.Version,
		serverFlag:  c.serverFlag,
		commonFlags: c.commonFlags,
	}
	return add.Run(ctx, env)
}

// feedsNeededBy names the feeds that an SBOM is matched with.
// A file that cannot be read needs none. It is refused, with the cause, when it is submitted.
func feedsNeededBy(read func() (sbom.Document, error)) []string {
	document, err := read()
	if err != nil {
		return nil
	}
	return sca.FeedsFor(document.Components)
}
