package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"

	"prodsec/tools"
	"prodsec/tools/record"
)

type auditCommand struct {
	Verify verifyCommand      `cmd:"" help:"Check the log's chain, every sign-off and every file. Exits 1 if anything has been tampered with."`
	Export auditExportCommand `cmd:"" help:"Write the log as JSON Lines, or one assessment as a bundle for an auditor."`
	Redact redactCommand      `cmd:"" help:"Erase a secret or a personal detail, given on standard input, wherever it is stored."`
}

type verifyCommand struct {
	Head []string `placeholder:"HEAD" help:"The head at the foot of a digest. The log must still have it. May be repeated."`
	commonFlags
}

func (c verifyCommand) Run(ctx context.Context, env Environment) error {
	opts := c.options()
	opts.noPolicyChange = true
	opts.requireDatabase = true
	return withApp(ctx, env, opts, c.verify)
}

func (c verifyCommand) verify(ctx context.Context, a *app) error {
	call := a.call(ctx, "verify_audit_log", record.VerifyRequest{Heads: c.Head})
	result, err := tools.Value[record.Verification](call)
	if err != nil {
		return err
	}
	if err := a.out.Print(result, call.Card(a.layout)); err != nil {
		return err
	}

	if !result.OK {
		return errNegative
	}
	return nil
}

type auditExportCommand struct {
	Since      string `xor:"since" placeholder:"DATE" help:"From this day or time on."`
	Until      string `xor:"until" placeholder:"DATE" help:"To the end of this day, or up to this time."`
	Person     string `xor:"person" help:"Only what this e-mail address, Slack id or OS account did."`
	Product    string `xor:"product" help:"Only what concerns this product."`
	Assessment string `placeholder:"ID" xor:"since,until,person,product" help:"Write this assessment's bundle, a zip file, in place of the log."`
	Output     string `short:"o" placeholder:"FILE" help:"Write to this new file, not to standard output."`
	asFlag
	alwaysJSONFlag
}

func (c auditExportCommand) Run(ctx context.Context, env Environment) error {
	if c.Assessment != "" && c.Output == "" && isTerminal(env.Stdout) {
		return errors.New("a bundle is a zip file; name one with --output")
	}
	return withApp(ctx, env, c.options(), c.export)
}

func (c auditExportCommand) export(ctx context.Context, a *app) error {
	write := func(out io.Writer) error {
		if c.Assessment != "" {
			return c.writeBundle(ctx, a, out)
		}
		return c.writeLog(ctx, a, out)
	}
	if c.Output == "" {
		return write(a.env.Stdout)
	}

	if err := writeNewFile(a.env.path(c.Output), write); err != nil {
		return err
	}
	a.env.statusf("Wrote %s.", c.Output)
	return nil
}

func (c auditExportCommand) writeBundle(ctx context.Context, a *app, out io.Writer) error {
	request := record.BundleRequest{AssessmentID: c.Assessment}
	bundle, err := callFor[tools.Download](ctx, a, "export_assessment", request)
	if err != nil {
		return err
	}
	_, err = out.Write(bundle.Content)
	return err
}

func (c auditExportCommand) writeLog(ctx context.Context, a *app, out io.Writer) error {
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)

	query := &record.LogQuery{Since: c.Since, Until: c.Until, Person: c.Person, ProductID: c.Product}
	isBehind := false
	for query != nil {
		page, err := callFor[record.LogPage](ctx, a, "read_audit_log", query)
		if err != nil {
			return err
		}
		for _, entry := range page.Records {
			if err := encoder.Encode(entry); err != nil {
				return err
			}
		}
		query = page.Next
		isBehind = isBehind || page.Behind
	}
	if isBehind {
		a.env.statusf("%s", record.LogIsBehind)
	}
	return buffered.Flush()
}
