package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/record"
)

type auditCommand struct {
	Verify verifyCommand      `cmd:"" help:"Check the log's chain, every sign-off and every file. Exits 1 if anything has been tampered with."`
	Export auditExportCommand `cmd:"" help:"Write the log as JSON Lines, or one assessment as a bundle for an auditor."`
	Redact redactCommand      `cmd:"" help:"Erase a secret or a personal detail, given on standard input, wherever it is stored."`
}

type verifyCommand struct {
	Head []string `placeholder:"HEAD" help:"The head at the foot of a digest. The log must still have it. May be repeated."`
	printing
}

func (c verifyCommand) Run(ctx context.Context, w World) error {
	c.onlyLooking, c.mustExist = true, true
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		result, err := tools.Value[record.Verification](a.gate.Call(ctx, card.NewRequest("verify_audit_log", record.VerifyRequest{Heads: c.Head})))
		if err == nil {
			err = a.terminal(c.JSON).Print(result, record.VerificationCard(a.layout(), result))
		}
		if err == nil && !result.OK {
			return errNegative
		}
		return err
	})
}

type auditExportCommand struct {
	Since      string `xor:"since" placeholder:"DATE" help:"From this day or time on."`
	Until      string `xor:"until" placeholder:"DATE" help:"To the end of this day, or up to this time."`
	Person     string `xor:"person" help:"Only what this e-mail address, Slack id or OS account did."`
	Product    string `xor:"product" help:"Only what concerns this product."`
	Assessment string `xor:"since,until,person,product" placeholder:"ID" help:"Write this assessment's bundle, a zip file, in place of the log."`
	Output     string `short:"o" placeholder:"FILE" help:"Write to this new file, not to standard output."`
	acting
	JSON bool `name:"json" hidden:""`
}

func (c auditExportCommand) Run(ctx context.Context, w World) error {
	if c.Assessment != "" && c.Output == "" && isTerminal(w.Stdout) {
		return errors.New("a bundle is a zip file; name one with --output")
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		if c.Output == "" {
			return c.write(ctx, a, w.Stdout)
		}
		path := config.Resolve(w.Dir, c.Output)
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(c.write(ctx, a, file), file.Close()); err != nil {
			return errors.Join(err, os.Remove(path))
		}
		w.sayf("Wrote %s.", c.Output)
		return nil
	})
}

func (c auditExportCommand) write(ctx context.Context, a *app, out io.Writer) error {
	if c.Assessment != "" {
		bundle, err := tools.Value[tools.Download](a.gate.Call(ctx, card.NewRequest("export_assessment", record.BundleRequest{AssessmentID: c.Assessment})))
		if err == nil {
			_, err = out.Write(bundle.Content)
		}
		return err
	}
	buffered := bufio.NewWriter(out)
	lines := json.NewEncoder(buffered)
	for query := (&record.LogQuery{Since: c.Since, Until: c.Until, Person: c.Person, ProductID: c.Product}); query != nil; {
		page, err := tools.Value[record.LogPage](a.gate.Call(ctx, card.NewRequest("read_audit_log", query)))
		for i := 0; i < len(page.Records) && err == nil; i++ {
			err = lines.Encode(page.Records[i])
		}
		if query = page.Next; err != nil {
			return err
		}
	}
	return buffered.Flush()
}

type redactCommand struct {
	Reason   string `required:"" help:"Why. It is kept in the audit log."`
	Evidence string `placeholder:"ID" help:"Erase all of this evidence's link, text or file, in place of a text."`
	DryRun   bool   `help:"Say what would be erased, and change nothing."`
	printing
}

func (c redactCommand) Run(ctx context.Context, w World) error {
	request := record.RedactRequest{EvidenceID: c.Evidence, Reason: c.Reason, DryRun: c.DryRun}
	if c.Evidence == "" {
		text, err := w.readSecret()
		if err != nil {
			return err
		}
		ctx, _ = tools.Attach(ctx, "", text)
	}
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		result, err := tools.Value[record.Redaction](a.gate.Call(ctx, card.NewRequest("redact", request)))
		if err != nil {
			return err
		}
		if !c.DryRun {
			if err := a.db.Scrub(ctx); err != nil {
				return fmt.Errorf("it is erased, but old copies may be left in the database's file, so run this again: %w", err)
			}
		}
		if err := a.terminal(c.JSON).Print(result, record.RedactionCard(a.layout(), result)); err != nil || len(result.Remains) == 0 && len(result.Rows)+len(result.Files) > 0 {
			return err
		}
		return errNegative
	})
}

// readSecret takes standard input, and does not show what is typed. An argument would be left in the shell's history.
func (w World) readSecret() ([]byte, error) {
	if file, ok := w.Stdin.(*os.File); ok && isTerminal(file) {
		w.sayf("Type or paste the text to erase, and press Enter. It is not shown.")
		return term.ReadPassword(int(file.Fd()))
	}
	return io.ReadAll(transform.NewReader(io.LimitReader(w.Stdin, 1<<20), unicode.BOMOverride(transform.Nop)))
}
