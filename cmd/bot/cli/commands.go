package cli

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// commands lists the commands, in the order of the help text.
type commands struct {
	Demo       demoCommand       `cmd:"" group:"start" help:"Chat on throwaway sample data. Needs no Slack and no model."`
	Init       initCommand       `cmd:"" group:"start" help:"Write prodsec.yaml and policy.yaml, and create the database."`
	Import     importCommand     `cmd:"" group:"start" help:"Create and update products from a CSV or XLSX file."`
	Serve      serveCommand      `cmd:"" group:"start" help:"Run the Slack bot, its digests and HTTP, whichever are configured."`
	Doctor     doctorCommand     `cmd:"" group:"operate" help:"Check the whole set-up, and say how to fix what is wrong."`
	Backup     backupCommand     `cmd:"" group:"operate" help:"Copy the database to a new file, also while the bot runs."`
	Restore    restoreCommand    `cmd:"" group:"operate" help:"Fill a new database from a backup, or move a SQLite database to PostgreSQL."`
	Readiness  readinessCommand  `cmd:"" group:"ask" help:"Show a product's readiness. Exits 1 if it is NOT READY."`
	Gate       gateCommand       `cmd:"" group:"ask" help:"Check a release. Exits 1 unless the version is signed off, and nothing blocks it now."`
	Digest     digestCommand     `cmd:"" group:"ask" help:"Show the blocker digest, or post it now."`
	Report     reportCommand     `cmd:"" group:"ask" help:"Show how a period went, or write that as a page to forward."`
	Ask        askCommand        `cmd:"" group:"ask" help:"Answer one question."`
	Chat       chatCommand       `cmd:"" group:"ask" help:"Answer questions, one to a line, until quit."`
	Policy     policyCommand     `cmd:"" group:"govern" help:"Check, test or compare a policy before it is in force."`
	Audit      auditCommand      `cmd:"" group:"govern" help:"Verify, export or redact the record."`
	SBOM       sbomCommand       `cmd:"" group:"tools" name:"sbom" help:"Scan an SBOM for known vulnerabilities, or submit one."`
	Suggest    suggestCommand    `cmd:"" group:"tools" help:"Show the intake answers that design documents or SBOMs suggest. Stores nothing."`
	Results    resultsCommand    `cmd:"" group:"tools" help:"Add a scanner's SARIF report to a product's findings."`
	VEX        vexCommand        `cmd:"" group:"tools" name:"vex" help:"Give customers the reviewers' decisions on vulnerabilities."`
	Advisories advisoriesCommand `cmd:"" group:"tools" help:"Load the advisories that SBOMs are matched with."`
	Controls   controlsCommand   `cmd:"" group:"govern" help:"Import security controls."`
	Documents  documentsCommand  `cmd:"" group:"govern" help:"Add the team's guides."`
	Token      tokenCommand      `cmd:"" group:"tools" help:"Make, list or revoke the tokens for HTTP."`
	Evidence   evidenceCommand   `cmd:"" group:"tools" help:"Submit a file as evidence, or get one back."`
	Findings   findingsCommand   `cmd:"" group:"tools" help:"List what testing found, or add a tester's spreadsheet."`
	Call       callCommand       `cmd:"" group:"tools" help:"Call any tool, and print its result as JSON."`
	Export     exportCommand     `cmd:"" group:"tools" help:"Write every product to standard output as CSV."`
	Eval       evalCommand       `cmd:"" group:"tools" help:"Score the agent on a file of questions, against throwaway data."`
	MCP        mcpCommand        `cmd:"" group:"tools" name:"mcp" help:"Serve the tools over MCP on standard input and output."`
}

const description = "prodsec tells a product team which security testing its product needs, " +
	"which evidence is missing and what is blocking it.\n\n" +
	"Settings come from prodsec.yaml, .env and the environment. " +
	"The exit status is 0 for yes or done, 1 for a negative verdict, and 2 for an error or a refusal. " +
	"prodsec --version shows which build this is."

var groupTitles = kong.Groups{
	"start":   "Get started:",
	"operate": "Keep it running:",
	"ask":     "Ask:",
	"govern":  "The policy and the record:",
	"tools":   "For scripts and other programs:",
}

// grammarFor returns only the command with this name, or else all of them. To build a parser of them all takes a
// tenth of a short command's time.
func grammarFor(name string) any {
	for field := range reflect.TypeFor[commands]().Fields() {
		if name == cmp.Or(field.Tag.Get("name"), strings.ToLower(field.Name)) {
			only := reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag}
			return reflect.New(reflect.StructOf([]reflect.StructField{only})).Interface()
		}
	}
	return &commands{}
}

// newParser returns a parser that passes ctx and env to a command's Run method.
// It calls exit after it has shown the help. The grammar is a pointer to [commands], or to a part of it.
func newParser(ctx context.Context, env Environment, grammar any, exit func(status int)) *kong.Kong {
	return kong.Must(
		grammar,
		kong.Name("prodsec"),
		kong.Description(description),
		groupTitles,
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(env.Stdout, env.Stderr),
		kong.Exit(exit),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(env),
	)
}
