// Package cli is the prodsec program: it parses commands and wires the other packages together.
//
// Tests call [Run] with a [World] of their own, so they start the same program as main does.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"prodsec/bot/terminal"
	"prodsec/tools/sca"
)

// The exit statuses.
const (
	ExitOK       = 0
	ExitNegative = 1
	ExitError    = 2
)

// longestStop is within the 30 seconds that supervisors usually allow.
const longestStop = 25 * time.Second

// errNegative ends a command whose result, already printed, is a negative verdict or a failed check.
var errNegative = errors.New("negative verdict")

// A World is everything that the program takes from outside.
type World struct {
	Version        string
	Dir            string
	Getenv         func(string) string
	Now            func() time.Time
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Network        Network
	// PublicFeeds is where advisories come from by default. In tests it is empty, or on the loopback.
	PublicFeeds sca.Addresses
}

type commands struct {
	Demo       demoCommand       `cmd:"" group:"start" help:"Chat on throwaway sample data. Needs no Slack and no model."`
	Init       initCommand       `cmd:"" group:"start" help:"Write prodsec.yaml and policy.yaml, and create the database."`
	Import     importCommand     `cmd:"" group:"start" help:"Create and update products from a CSV or XLSX file."`
	Serve      serveCommand      `cmd:"" group:"start" help:"Run the Slack bot, its digests and HTTP, whichever are configured."`
	Doctor     doctorCommand     `cmd:"" group:"operate" help:"Check the whole set-up, and say how to mend what is wrong."`
	Backup     backupCommand     `cmd:"" group:"operate" help:"Copy the database to a new file, also while the bot runs."`
	Restore    restoreCommand    `cmd:"" group:"operate" help:"Fill a new database from a backup, or move a SQLite database to PostgreSQL."`
	Readiness  readinessCommand  `cmd:"" group:"ask" help:"Show a product's readiness. Exits 1 if it is NOT READY."`
	Digest     digestCommand     `cmd:"" group:"ask" help:"Show the blocker digest, or post it now."`
	Ask        askCommand        `cmd:"" group:"ask" help:"Answer one question."`
	Chat       chatCommand       `cmd:"" group:"ask" help:"Answer questions, one to a line, until quit."`
	Policy     policyCommand     `cmd:"" group:"govern" help:"Check, test or compare a policy before it is in force."`
	Audit      auditCommand      `cmd:"" group:"govern" help:"Verify, export or redact the record."`
	SBOM       sbomCommand       `cmd:"" group:"tools" name:"sbom" help:"Scan an SBOM for known vulnerabilities, or submit one."`
	Advisories advisoriesCommand `cmd:"" group:"tools" help:"Load the advisories that SBOMs are matched with."`
	Controls   controlsCommand   `cmd:"" group:"govern" help:"Import security controls."`
	Documents  documentsCommand  `cmd:"" group:"govern" help:"Add the team's guides."`
	Token      tokenCommand      `cmd:"" group:"tools" help:"Make, list or revoke the tokens for HTTP."`
	Evidence   evidenceCommand   `cmd:"" group:"tools" help:"Submit a file as evidence, or get one back."`
	Call       callCommand       `cmd:"" group:"tools" help:"Call any tool, and print its result as JSON."`
	Export     exportCommand     `cmd:"" group:"tools" help:"Write every product to standard output as CSV."`
	Eval       evalCommand       `cmd:"" group:"tools" help:"Score the agent on a file of questions, against throwaway sample data."`
	MCP        mcpCommand        `cmd:"" group:"tools" name:"mcp" help:"Serve the tools over MCP on standard input and output."`

	Version kong.VersionFlag `help:"Show the version."`
}

const description = `prodsec tells a product team which security testing its product needs, which evidence is missing and what is blocking it.

Settings come from prodsec.yaml, .env and the environment. The exit status is 0 for yes or done, 1 for a negative verdict, and 2 for an error or a refusal.`

// softMemoryLimit makes Go collect garbage sooner while a large file is held. By default the heap
// grows to twice what is in use, which for the largest SBOM is over 512 MB. GOMEMLIMIT overrides it.
const softMemoryLimit = 320 << 20

// Main runs the command line in the real world, and exits.
func Main(version string, publicFeeds sca.Addresses, now func() time.Time) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Output to a closed pipe must fail and not kill, or attached servers would be left running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		// So does a database that has stopped answering. Whatever has been acknowledged is stored already.
		time.Sleep(longestStop)
		os.Exit(ExitError)
	})
	w := World{
		Version: version, Dir: ".", Getenv: os.Getenv, Now: now, PublicFeeds: publicFeeds, Network: systemNetwork(),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}
	os.Exit(Run(ctx, w, os.Args[1:]))
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, w World, args []string) int {
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("prodsec"), kong.Description(description), kong.Vars{"version": "prodsec " + w.Version},
		kong.Groups{"start": "Get started:", "operate": "Keep it running:", "ask": "Ask:", "govern": "The policy and the record:", "tools": "For scripts and other programs:"},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(w.Stdout, w.Stderr), kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(w),
	)
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	parsed, err := parser.Parse(args)
	if helped {
		return ExitOK
	}
	if err != nil {
		err = fmt.Errorf("%w (see prodsec --help)", err)
	} else {
		err = parsed.Run()
	}
	switch {
	case err == nil:
		return ExitOK
	case errors.Is(err, errNegative):
		return ExitNegative
	case !errors.As(err, new(terminal.Unanswered)):
		w.sayf("prodsec: %s", terminal.Printable(err.Error()))
	}
	return ExitError
}

// sayf writes a line of progress. A closed standard error must not fail the command.
func (w World) sayf(format string, args ...any) { _, _ = fmt.Fprintf(w.Stderr, format+"\n", args...) }

// isTerminal reports whether a person is at the other end of a stream.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
