package cli

import (
	"context"
	"path/filepath"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/scan"
)

type evidenceCommand struct {
	Add   evidenceAddCommand   `cmd:"" help:"Submit a file as evidence."`
	Check evidenceCheckCommand `cmd:"" help:"Show what a reviewer looks for in it, and what changed."`
	Get   evidenceGetCommand   `cmd:"" help:"Write a piece of evidence to standard output."`
}

type evidenceAddCommand struct {
	Product  string `arg:"" help:"The product's id or name."`
	Type     string `arg:"" help:"The evidence type, such as sbom."`
	File     string `arg:"" help:"At most 25 MB, or 200 MB for an SBOM."`
	Scope    string `placeholder:"NAME" help:"For an SBOM: the part of the product, such as backend. By default, the SBOM's own subject."`
	Version  string `placeholder:"V" help:"For an SBOM or a VEX file: the live version that it is for. By default, the current one."`
	Replaces string `placeholder:"ID" help:"Your own submission that awaits review, such as EVD-001, if this is a better revision of it."`
	serverFlag
	commonFlags
}

func (c evidenceAddCommand) Run(ctx context.Context, env Environment) error {
	content, err := env.readFile(c.File, scan.MaxSize(strings.ToLower(c.Type)))
	if err != nil {
		return err
	}
	if c.Server != nil {
		return c.upload(ctx, env, content)
	}
	return withApp(ctx, env, c.options(), func(ctx context.Context, a *app) error {
		return c.submit(ctx, a, content)
	})
}

func (c evidenceAddCommand) submit(ctx context.Context, a *app, content []byte) error {
	read := sbom.ReadOnce(content)
	if strings.EqualFold(c.Type, rules.SBOMType) {
		if _, err := a.fetchFeeds(ctx, feedsNeededBy(read)); err != nil {
			return err
		}
	}

	ctx, fileID := tools.AttachSBOM(ctx, filepath.Base(c.File), content, read)
	request := evidence.Request{
		ProductRef: tools.ProductRef{ProductID: c.Product},
		Type:       c.Type,
		Scope:      c.Scope,
		Version:    c.Version,
		FileID:     fileID,
		Replaces:   c.Replaces,
	}
	return a.printCall(ctx, "submit_evidence", request)
}

type evidenceCheckCommand struct {
	ID string `arg:"" name:"id" help:"Such as EVD-001."`
	commonFlags
}

func (c evidenceCheckCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), func(ctx context.Context, a *app) error {
		return a.printCall(ctx, "check_evidence", evidence.CheckRequest{EvidenceID: c.ID})
	})
}

type evidenceGetCommand struct {
	ID string `arg:"" name:"id" help:"Such as EVD-001."`
	asFlag
}

func (c evidenceGetCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), c.get)
}

func (c evidenceGetCommand) get(ctx context.Context, a *app) error {
	file, err := callFor[tools.Download](ctx, a, "get_evidence_file", edit.EvidenceRef{EvidenceID: c.ID})
	if err != nil {
		return err
	}
	_, err = a.env.Stdout.Write(file.Content)
	return err
}
