package cli

import (
	"context"
	"errors"
	"os"

	"prodsec/rules/sarif"
	"prodsec/tools"
	"prodsec/tools/findings"
)

type resultsCommand struct {
	Add resultsAddCommand `cmd:"" help:"Add a scanner's report to a product's findings, and close those that are gone."`
}

type resultsAddCommand struct {
	Product string `arg:"" help:"The product's id or name."`
	Service string `arg:"" help:"The testing that the scanner does, such as SAST."`
	File    string `arg:"" help:"SARIF 2.1.0, plain or in gzip, of at most 200 MB."`
	Scope   string `placeholder:"NAME" help:"The part of the product that was scanned, such as backend. A run closes only findings of the same scope."`
	Version string `placeholder:"V" help:"A live version that the report is for or, with a product's token, the next. By default, the current one."`
	Partial bool   `help:"Only some of the scope was scanned, so close nothing."`
	serverFlag
	commonFlags
}

// reportMemoryLimit is below [softMemoryLimit], since a report is streamed and is never in memory.
const reportMemoryLimit = 220 << 20

func (c resultsAddCommand) Run(ctx context.Context, env Environment) error {
	if c.Server != nil {
		return c.upload(ctx, env)
	}
	if env.LimitMemory != nil {
		env.LimitMemory(reportMemoryLimit)
	}
	return withApp(ctx, env, c.options(), c.add)
}

func (c resultsAddCommand) add(ctx context.Context, a *app) (err error) {
	file, err := os.Open(a.env.path(c.File))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	ctx, fileID := tools.AttachStream(ctx, file)
	request := findings.ResultsRequest{
		ProductRef: tools.ProductRef{ProductID: c.Product},
		Service:    c.Service,
		Scope:      c.Scope,
		Version:    c.Version,
		Partial:    c.Partial,
		FileID:     fileID,
	}
	return a.printCall(ctx, "add_results", request)
}

func (c resultsAddCommand) readReport(env Environment) ([]byte, error) {
	content, err := env.readFile(c.File, sarif.MaxSize)
	if _, isTooLarge := errors.AsType[*tools.Refusal](err); isTooLarge { // its advice is for evidence
		return nil, findings.ReportRefusal(sarif.ErrTooLarge)
	}
	return content, err
}
