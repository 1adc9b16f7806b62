// Package tools is the gate that every call passes, and the MCP server in front of it.
//
// A tool is a plain function from a typed input to a typed result. [Gate.Call]
// validates the arguments, begins a transaction, authorises the caller, runs the
// function, writes the audit record and commits. It is not MCP middleware, which
// would never see a hidden or invalid call.
package tools

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Class says what a tool can do, and so which doors lead to it. Classes combine with |.
type Class uint8

// The classes of tool.
const (
	// Read changes nothing.
	Read Class = 1 << iota
	// Write changes data. Our model can only propose one.
	Write
	// Approve is reached only by a person's click or by the call command, never by a model.
	Approve
	// Direct is for the bot's own screens and commands. No model or MCP client is offered one.
	Direct
	// Local is reached only from the command line.
	Local
)

// A Spec describes a tool.
type Spec struct {
	Name        string
	Description string
	Class       Class
	// Needs is the least role that may call the tool. Rights over one product are
	// checked when the tool loads it; see [Call.Authorize].
	Needs Role
	// Changes marks a Direct or Local tool that writes.
	Changes bool
	// OnlyAdds marks a write that overwrites nothing.
	OnlyAdds bool
	// Sensitive keeps the arguments of a refused call out of the audit log, since
	// what was wrong with them may be that they hold a secret.
	Sensitive bool
	// Fragments keeps all its arguments out of the audit log, since they are pieces of a
	// message, in which a redaction could not find what it is to erase.
	Fragments bool
	// Server names the attached server that the tool is on, if it is not ours.
	Server string
	Cues   Cues
	// Resource is another name for a read, over MCP: a URI, or a template whose variables are its arguments.
	Resource string
	// Prompts are the MCP prompts that begin with this read.
	Prompts []Prompt
}

func (s Spec) leastRole() Role {
	if s.Class == Approve {
		return max(s.Needs, Reviewer)
	}
	return max(s.Needs, Member)
}

// Writes reports whether the tool may change data.
func (s Spec) Writes() bool { return s.Changes || s.Class&(Write|Approve) != 0 }

// A Tool is a [Spec] bound to its function. Make one with [New].
type Tool struct {
	Spec
	input  *jsonschema.Schema
	output reflect.Type
	remote Remote
	// bind decodes the arguments and returns the call that is ready to run.
	bind func(Settings, json.RawMessage) (func(*Call) (any, error), error)
}

// New makes a tool of run. The fields of In are its arguments: one without
// omitempty is required, and the tags jsonschema, enum and max give a
// description, the allowed values and the greatest length or value.
func New[In, Out any](spec Spec, run func(*Call, In) (Out, error)) Tool {
	return NewPrepared(spec, func(_ Settings, in In) (In, error) { return in, nil }, run)
}

// NewPrepared is [New] with a slow first step, such as reading a file, that runs
// before the transaction begins.
func NewPrepared[In, Prepared, Out any](spec Spec, prepare func(Settings, In) (Prepared, error), run func(*Call, Prepared) (Out, error)) Tool {
	t := Tool{Spec: spec, input: inputSchema[In](), output: reflect.TypeFor[Out]()}
	if spec.Class == Write && !t.output.Implements(reflect.TypeFor[Previewer]()) {
		panic(spec.Name + " can be proposed, so its result must be a Previewer")
	}
	t.bind = func(settings Settings, arguments json.RawMessage) (func(*Call) (any, error), error) {
		var in In
		if err := decodeArguments(t.input, arguments, &in); err != nil {
			return nil, err
		}
		prepared, err := prepare(settings, in)
		if err != nil {
			return nil, err
		}
		return func(c *Call) (any, error) { return run(c, prepared) }, nil
	}
	return t
}
