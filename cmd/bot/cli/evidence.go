package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/evidence"
	"prodsec/tools/scan"
)

type evidenceCommand struct {
	Add evidenceAddCommand `cmd:"" help:"Submit a file as evidence."`
	Get evidenceGetCommand `cmd:"" help:"Write a piece of evidence to standard output."`
}

type evidenceAddCommand struct {
	Product string `arg:"" help:"The product's id or name."`
	Type    string `arg:"" help:"The evidence type, such as sbom."`
	File    string `arg:"" help:"At most 25 MB, or 200 MB for an SBOM."`
	Scope   string `placeholder:"NAME" help:"For an SBOM: the part of the product, such as backend. By default, the SBOM's own subject."`
	printing
}

func (c evidenceAddCommand) Run(ctx context.Context, w World) error {
	content, err := w.readFile(c.File, scan.MaxSize(strings.ToLower(c.Type)))
	if err != nil {
		return err
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		if strings.EqualFold(c.Type, rules.SBOMType) {
			if err := a.fetchFeedsFor(ctx, content); err != nil {
				return err
			}
		}
		ctx, fileID := tools.Attach(ctx, filepath.Base(c.File), content)
		evidence := evidence.Request{ProductRef: tools.ProductRef{ProductID: c.Product}, Type: c.Type, Scope: c.Scope, FileID: fileID}
		return a.show(a.gate.Call(ctx, card.NewRequest("submit_evidence", evidence)), c.JSON)
	})
}

// readFile refuses a file of over limit bytes without reading it. It may be a pipe.
func (w World) readFile(name string, limit int) (content []byte, err error) {
	file, err := os.Open(config.Resolve(w.Dir, name))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > int64(limit) {
		return nil, tools.FileTooLarge(limit)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(file, int64(limit)+1)) // the tool refuses a pipe that has given too much
	return buffer.Bytes(), err
}

type evidenceGetCommand struct {
	ID string `arg:"" name:"id" help:"Such as EVD-001."`
	acting
}

func (c evidenceGetCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		file, err := tools.Value[tools.Download](a.gate.Call(ctx, card.NewRequest("get_evidence_file", edit.EvidenceRef{EvidenceID: c.ID})))
		if err == nil {
			_, err = w.Stdout.Write(file.Content)
		}
		return err
	})
}
