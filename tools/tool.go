// Package tools declares tools, and holds the gate that every call passes and the MCP server in front of it.
//
// A tool is a function from typed arguments to a typed result. It is declared once, with [Define], in the folder
// of its subject. The declaration is all that the doors and the agent know about it.
//
// [Gate.Call] is the only way to call a tool. It authorises the caller, validates the arguments, runs the function
// in a transaction and writes the audit record. It is not MCP middleware, because middleware never sees a hidden or
// invalid call.
package tools

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/tools/card"
)

// A Class says what a tool can do, and so which doors can call it. Classes combine with |.
type Class uint8

// The classes of tool.
const (
	// Read changes nothing.
	Read Class = 1 << iota
	// Write changes data. Our model can only propose one.
	Write
	// Approve is called only by a person's click or by the call command, never by a model.
	Approve
	// Direct is for the bot's own screens and commands. No model or MCP client is offered one.
	Direct
	// Local is called only from the command line.
	Local
)

// An Audience says who may read a tool's result.
type Audience int

// The audiences.
const (
	// Asker is the default: only the caller sees the result.
	Asker Audience = iota
	// Members lets the result be shown in a channel. [Context.Reveal] and [Context.Restrict] narrow it for one call.
	Members
)

// A Tool declares a tool. Pass it to [Define].
//
// The fields of In are the tool's arguments. A field without omitempty is required. The tags jsonschema, enum and
// max give its description, its allowed values, and its greatest length or value.
type Tool[In, Out any] struct {
	Name        string
	Description string
	Class       Class
	Audience    Audience
	// Needs is the lowest role that may call the tool. Rights over one product are checked when the tool loads it.
	Needs Role
	// OpenToPipelines lets a product's token call the tool, about that product. The tool must load it with
	// [Context.Load] or check it with [Context.Authorize].
	OpenToPipelines bool
	// OpenToRetired lets a tool that writes change a retired product. Any other is refused when it loads one.
	OpenToRetired bool

	// Prepare, if set, runs before the transaction begins. It checks or tidies the arguments, or does slow work such
	// as reading a file, and keeps what it read in unexported fields of In.
	Prepare func(Settings, *In) error
	// Plan, if set, runs after Prepare, on a snapshot, and holds no lock. It does the slow work that needs data, stores
	// nothing, and keeps its outcome in unexported fields of In. If another write comes before Run, Plan runs again
	// under the lock. So it must be safe to repeat, and Run never gets a plan that is out of date.
	Plan func(*Context, *In) error
	// Run does the work, in a transaction. If the class is Write, Out must be a [Previewer].
	Run func(*Context, In) (Out, error)
	// Card draws the result for every door. Without it, the result is shown as JSON.
	Card func(card.Layout, Out) card.Card
	// Forms ask a person for the arguments, in Slack.
	Forms []Form
	// Then, if set, gives the read to show after a click on the tool's button. It gets the id that the button is about.
	Then func(about string) card.Request

	// AfterWrite, if set, runs after a write by any tool, in its transaction, for each product that it concerned.
	// It is not run for one that has had neither an assessment nor a test finding, as most in an import have not.
	// It runs under [store.Together], so its work for one product must not depend on that for another.
	AfterWrite func(c *Context, productID string) error

	// Questions say how people ask for the tool in their own words.
	Questions []Question
	// Purpose is set on the few tools that the agent needs for its own work. A new tool leaves it out.
	Purpose Purpose
	// Commands are the slash commands that call the tool.
	Commands []Command
	// Help is the tool's lines on the help card.
	Help []Help
	// Resource names the read as an MCP resource: a URI, or a template whose variables are the arguments.
	Resource string
	// Prompts are the MCP prompts that begin with this read.
	Prompts []Prompt

	// Changes marks a Direct or Local tool that writes.
	Changes bool
	// OnlyAdds marks a write that overwrites nothing.
	OnlyAdds bool
	// Sensitive keeps the arguments of a refused call out of the audit log, because they may hold a secret.
	Sensitive bool
	// NeverLogsArguments keeps all arguments out of the audit log. It is for arguments that are pieces of a message,
	// which a redaction would miss.
	NeverLogsArguments bool
	// NeedsMatchedSBOMs marks a tool that is refused while a stored SBOM waits to be matched with the advisories.
	// The call command matches them first, because serve may not be running.
	NeedsMatchedSBOMs bool
	// ReadsAuditLog marks a read that is to see the record of every earlier call. See [Context.IsLogBehind].
	ReadsAuditLog bool
}

// A Definition is a [Tool] without its type parameters, so that different tools fit in one list.
// The exported fields are those of [Tool].
type Definition struct {
	Name               string
	Description        string
	Class              Class
	Audience           Audience
	Needs              Role
	OpenToPipelines    bool
	OpenToRetired      bool
	Forms              []Form
	Then               func(about string) card.Request
	AfterWrite         func(c *Context, productID string) error
	Questions          []Question
	Purpose            Purpose
	Commands           []Command
	Help               []Help
	Resource           string
	Prompts            []Prompt
	Changes            bool
	OnlyAdds           bool
	Sensitive          bool
	NeverLogsArguments bool

	NeedsMatchedSBOMs bool
	ReadsAuditLog     bool

	// Server names the attached server that has the tool. It is empty for our own tools.
	Server string

	// The schemas are built on first use, so that a command pays only for the tools that it calls.
	input      func() *jsonschema.Schema
	mcpSchemas func() (mcpSchemas, error)
	output     reflect.Type
	// bind checks and decodes the arguments, and returns the tool's function with them filled in.
	bind   func(Settings, json.RawMessage) (boundTool, error)
	draw   func(card.Layout, any) card.Card
	remote Remote
}

// A boundTool is a tool's functions, with the arguments of one call filled in.
type boundTool struct {
	plan     func(*Context) error // nil if the tool has none
	run      func(*Context) (any, error)
	isDryRun bool
}

// Define makes a tool ready for the gate. It panics on a wrong declaration, so any test of its package finds that.
func Define[In, Out any](tool Tool[In, Out]) Definition {
	output := reflect.TypeFor[Out]()
	if tool.Class == Write && !output.Implements(reflect.TypeFor[Previewer]()) {
		panic(tool.Name + " can be proposed, so its result must be a Previewer")
	}
	input := sync.OnceValue(inputSchema[In])

	d := Definition{
		Name:               tool.Name,
		Description:        tool.Description,
		Class:              tool.Class,
		Audience:           tool.Audience,
		Needs:              tool.Needs,
		OpenToPipelines:    tool.OpenToPipelines,
		OpenToRetired:      tool.OpenToRetired,
		Forms:              tool.Forms,
		Then:               tool.Then,
		AfterWrite:         tool.AfterWrite,
		Questions:          tool.Questions,
		Purpose:            tool.Purpose,
		Commands:           tool.Commands,
		Help:               tool.Help,
		Resource:           tool.Resource,
		Prompts:            tool.Prompts,
		Changes:            tool.Changes,
		OnlyAdds:           tool.OnlyAdds,
		Sensitive:          tool.Sensitive,
		NeverLogsArguments: tool.NeverLogsArguments,

		NeedsMatchedSBOMs: tool.NeedsMatchedSBOMs,
		ReadsAuditLog:     tool.ReadsAuditLog,

		input:      input,
		mcpSchemas: lazyMCPSchemas(input, output),
		output:     output,
	}
	d.bind = func(settings Settings, arguments json.RawMessage) (boundTool, error) {
		return tool.bind(input(), settings, arguments)
	}
	if tool.Card != nil {
		d.draw = func(l card.Layout, value any) card.Card { return tool.Card(l, value.(Out)) }
	}
	return d
}

func (t Tool[In, Out]) bind(schema *jsonschema.Schema, settings Settings, raw json.RawMessage) (boundTool, error) {
	var in In
	if err := decodeArguments(schema, raw, &in); err != nil {
		return boundTool{}, err
	}
	if t.Prepare != nil {
		if err := t.Prepare(settings, &in); err != nil {
			return boundTool{}, err
		}
	}

	bound := boundTool{run: func(c *Context) (any, error) { return t.Run(c, in) }}
	if t.Plan != nil {
		bound.plan = func(c *Context) error { return t.Plan(c, &in) }
	}
	if arguments, ok := any(&in).(DryRunner); ok {
		bound.isDryRun = arguments.IsDryRun()
	}
	return bound, nil
}

// Writes reports whether the tool may change data.
func (d Definition) Writes() bool { return d.Changes || d.Class&(Write|Approve) != 0 }

// ReturnsFile reports whether the tool's result is a [Download].
func (d Definition) ReturnsFile() bool { return d.output == reflect.TypeFor[Download]() }

// InputSchema describes the tool's arguments. The caller must not change it.
func (d Definition) InputSchema() *jsonschema.Schema { return d.input() }

func (d Definition) lowestRole() Role {
	if d.Class == Approve {
		return max(d.Needs, Reviewer)
	}
	return max(d.Needs, Member)
}
