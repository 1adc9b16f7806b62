package cli

import (
	"context"
	"path/filepath"
	"strconv"

	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/findings"
)

func (c evidenceAddCommand) upload(ctx context.Context, env Environment, content []byte) error {
	server, err := c.remote(env, c.asFlag)
	if err != nil {
		return err
	}
	request := remoteRequest{
		product: c.Product,
		route:   "evidence",
		parameters: map[string]string{
			"type":     c.Type,
			"replaces": c.Replaces,
			"scope":    c.Scope,
			"version":  c.Version,
			"name":     filepath.Base(c.File),
		},
		body: content,
	}
	var receipt evidence.Receipt
	if err := server.upload(ctx, request, &receipt); err != nil {
		return err
	}
	return c.printer(env).Print(receipt, evidence.ReceiptCard(receipt))
}

func (c resultsAddCommand) upload(ctx context.Context, env Environment) error {
	server, err := c.remote(env, c.asFlag)
	if err != nil {
		return err
	}
	content, err := c.readReport(env)
	if err != nil {
		return err
	}
	request := remoteRequest{
		product: c.Product,
		route:   "results",
		parameters: map[string]string{
			"service": c.Service,
			"scope":   c.Scope,
			"version": c.Version,
			"partial": strconv.FormatBool(c.Partial),
		},
		body: content,
	}
	var upload findings.Upload
	if err := server.upload(ctx, request, &upload); err != nil {
		return err
	}
	return c.printer(env).Print(upload, upload.Card(card.Layout{Zone: env.Now().Location()}))
}
