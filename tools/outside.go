package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/store"
)

// maxOutsideText bounds what an attached server can put in front of a person or the model.
const maxOutsideText = 8 << 10

// An OutsideResult is what a tool of an attached server said. It is always restricted.
type OutsideResult struct {
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty"`
	// Failed is set when the tool reported an error, which Text then holds.
	Failed bool `json:"failed,omitempty"`
}

// ErrNotSent is how a [Remote] says that its server is down, and so surely has not had the call.
var ErrNotSent = errors.New("the server is down")

// A Remote calls one tool of an attached server.
type Remote func(ctx context.Context, arguments json.RawMessage) (OutsideResult, error)

// NewOutside makes a tool of one on an attached server. Its arguments are held to the server's own schema.
func NewOutside(spec Spec, schema json.RawMessage, remote Remote) (Tool, error) {
	t := Tool{Spec: spec, input: new(jsonschema.Schema), output: reflect.TypeFor[OutsideResult](), remote: remote}
	if err := json.Unmarshal(schema, t.input); err != nil {
		return t, fmt.Errorf("read its schema: %w", err)
	}
	t.input.Schema = "" // the validator refuses dialects that it does not know by name
	resolved, err := t.input.Resolve(nil)
	if err != nil {
		return t, fmt.Errorf("read its schema: %w", err)
	}
	t.bind = func(_ Settings, arguments json.RawMessage) (func(*Call) (any, error), error) {
		given, err := screenArguments(arguments)
		if err != nil {
			return nil, err
		}
		if err := resolved.Validate(given); err != nil {
			return nil, Refuse(Invalid, "The arguments do not fit the tool: %.300s", err)
		}
		return nil, nil
	}
	return t, nil
}

// callOutside records the call before it leaves, and its outcome after. A write
// that has left is never sent again, whatever became of it.
func (p *passage) callOutside(ctx context.Context) error {
	p.restricted = true
	repeat := false
	err := p.gate.db.Write(ctx, func(tx *store.Tx) (err error) {
		if repeat, err = p.replay(tx); repeat || err != nil {
			return err
		}
		if _, err := p.useProposal(tx); err != nil {
			return err
		}
		p.result.Value = OutsideResult{Server: p.tool.Server, Tool: p.name, Failed: true, Text: "This was sent once already, and is not sent again. Check there whether it took effect."}
		if err := p.keepReceipt(tx); err != nil {
			return err
		}
		return p.audit(store.OutcomeSent)(tx)
	})
	if repeat || err != nil {
		return err
	}
	result, err := p.tool.remote(ctx, p.arguments)
	if err != nil {
		p.gate.log.Warn("an attached server did not answer", "tool", p.name, "error", err)
		if p.tool.Writes() && !errors.Is(err, ErrNotSent) {
			return Refuse(Unavailable, "%s did not answer. The write may or may not have happened, and is not sent again, so check there.", p.tool.Server)
		}
		return Refuse(Unavailable, "%s is not answering at the moment.", p.tool.Server)
	}
	if result.Truncated = len(result.Text) > maxOutsideText; result.Truncated {
		result.Text = strings.ToValidUTF8(result.Text[:maxOutsideText], "")
	}
	p.result.Value = result
	outcome := store.OutcomeOK
	if result.Failed {
		outcome = store.OutcomeError
	}
	return p.gate.db.Write(context.WithoutCancel(ctx), p.audit(outcome))
}
