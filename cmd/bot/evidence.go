package main

import (
	"context"
	"os"
	"path/filepath"

	"prodsec/agent"
	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/assessment"
)

type evidenceCommand struct {
	Add evidenceAddCommand `cmd:"" help:"Submit a file as evidence."`
	Get evidenceGetCommand `cmd:"" help:"Write a piece of evidence to standard output."`
}

type evidenceAddCommand struct {
	Product string `arg:"" help:"The product's id or name."`
	Type    string `arg:"" help:"The evidence type, such as sbom."`
	File    string `arg:"" help:"At most 25 MB."`
	printing
}

func (c evidenceAddCommand) Run(ctx context.Context, w world) error {
	path := config.Resolve(w.dir, c.File)
	if info, err := os.Stat(path); err == nil && info.Size() > tools.MaxFileSize {
		return tools.FileTooLarge()
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		ctx, fileID := tools.Attach(ctx, filepath.Base(path), content)
		evidence := assessment.NewEvidence{ProductRef: assessment.ProductRef{ProductID: c.Product}, Type: c.Type, FileID: fileID}
		return a.show(a.agent.Call(ctx, agent.NewRequest(assessment.SubmitEvidence, evidence)), c.JSON)
	})
}

type evidenceGetCommand struct {
	ID string `arg:"" name:"id" help:"Such as EVD-001."`
	acting
}

func (c evidenceGetCommand) Run(ctx context.Context, w world) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		file, err := tools.Invoke[assessment.Download](ctx, a.gate, assessment.GetFile, assessment.EvidenceRef{EvidenceID: c.ID})
		if err == nil {
			_, err = w.stdout.Write(file.Content)
		}
		return err
	})
}
