package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/tools"
	"prodsec/tools/record"
)

// maxSecretSize is how many bytes of standard input are read.
const maxSecretSize = 1 << 20

type redactCommand struct {
	Reason   string `required:"" help:"Why. It is kept in the audit log."`
	Evidence string `placeholder:"ID" help:"Erase all of this evidence's link, text or file, in place of a text."`
	DryRun   bool   `help:"Say what would be erased, and change nothing."`
	commonFlags
}

func (c redactCommand) Run(ctx context.Context, env Environment) error {
	if c.Evidence == "" {
		text, err := readSecret(env)
		if err != nil {
			return err
		}
		ctx, _ = tools.Attach(ctx, "", text)
	}
	return withApp(ctx, env, c.options(), c.redact)
}

func (c redactCommand) redact(ctx context.Context, a *app) error {
	if c.Evidence == "" { // a file that waits may have the text. One that cannot be read now is named in the result.
		if err := a.readWaitingFiles(ctx); err != nil {
			a.log.Warn("cannot read the files that wait", "error", err)
		}
	}
	request := record.RedactRequest{EvidenceID: c.Evidence, Reason: c.Reason, DryRun: c.DryRun}
	call := a.call(ctx, "redact", request)
	result, err := tools.Value[record.Redaction](call)
	if err != nil {
		return err
	}
	if !c.DryRun {
		if err := a.db.Scrub(ctx); err != nil {
			const format = "it is erased, but old copies may be left in the database's file, so run this again: %w"
			return fmt.Errorf(format, err)
		}
	}
	if err := a.out.Print(result, call.Card(a.layout)); err != nil {
		return err
	}

	foundNothing := len(result.Rows) == 0 && len(result.Files) == 0
	if foundNothing || len(result.Remains) > 0 {
		return errNegative
	}
	return nil
}

// readSecret reads standard input without echo. An argument would stay in the shell's history.
func readSecret(env Environment) ([]byte, error) {
	if file, ok := env.Stdin.(*os.File); ok && isTerminal(file) {
		env.statusf("Type or paste the text to erase, and press Enter. It is not shown.")
		return term.ReadPassword(int(file.Fd()))
	}

	// Some shells send UTF-16 with a byte order mark.
	limited := io.LimitReader(env.Stdin, maxSecretSize)
	return io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
}
