package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"prodsec/store"
	"prodsec/tools/card"
)

// maxOutsideText is the most bytes that an attached server can show to a person or to the model.
const maxOutsideText = 8 << 10

// An OutsideResult is what a tool of an attached server said. Only the caller sees it.
type OutsideResult struct {
	Server    string `json:"server"`
	Tool      string `json:"tool"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty"`
	// Failed is set when the tool reported an error. Text is then the error.
	Failed bool `json:"failed,omitempty"`
}

// ErrNotSent is returned by a [Remote] whose server is down, and so has certainly not received the call.
var ErrNotSent = errors.New("the server is down")

// A Remote calls one tool of an attached server.
type Remote func(ctx context.Context, arguments json.RawMessage) (OutsideResult, error)

// DefineOutside completes the definition of an attached server's tool. Its arguments must fit the server's schema.
func DefineOutside(tool Definition, encodedSchema json.RawMessage, remote Remote) (Definition, error) {
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal(encodedSchema, schema); err != nil {
		return Definition{}, fmt.Errorf("read its schema: %w", err)
	}
	schema.Schema = "" // the validator refuses dialects that it does not know by name
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return Definition{}, fmt.Errorf("read its schema: %w", err)
	}

	tool.Audience = Asker
	tool.remote = remote
	tool.input = func() *jsonschema.Schema { return schema }
	tool.output = reflect.TypeFor[OutsideResult]()
	tool.mcpSchemas = lazyMCPSchemas(tool.input, tool.output)
	tool.draw = func(_ card.Layout, value any) card.Card { return outsideCard(value.(OutsideResult)) }
	tool.bind = func(_ Settings, arguments json.RawMessage) (boundTool, error) {
		given, err := screenArguments(arguments)
		if err != nil {
			return boundTool{}, err
		}
		if err := resolved.Validate(given); err != nil {
			return boundTool{}, Refuse(Invalid, "The arguments do not fit the tool: %.300s", err)
		}
		return boundTool{}, nil // the gate calls remote instead
	}
	return tool, nil
}

// callOutside audits the call before it is sent, and its outcome afterwards.
// A write that has been sent is never sent again, whatever its outcome.
func (a *activeCall) callOutside(ctx context.Context) error {
	var isRepeat bool
	err := a.gate.db.Write(ctx, func(tx *store.Tx) (err error) {
		isRepeat, err = a.loadReceipt(tx)
		if err != nil || isRepeat {
			return err
		}
		return a.noteSent(tx)
	})
	if err != nil || isRepeat {
		return err
	}

	result, err := a.tool.remote(ctx, a.request.Arguments)
	if err != nil {
		a.gate.log.Warn("an attached server did not answer", "tool", a.tool.Name, "error", err)
		if a.tool.Writes() && !errors.Is(err, ErrNotSent) {
			const unknown = "%s did not answer. The write may or may not have happened, and is not sent again, " +
				"so check there."
			return Refuse(Unavailable, unknown, a.tool.Server)
		}
		return Refuse(Unavailable, "%s is not answering at the moment.", a.tool.Server)
	}
	result.Truncated = len(result.Text) > maxOutsideText
	if result.Truncated {
		result.Text = strings.ToValidUTF8(result.Text[:maxOutsideText], "")
	}
	a.value = result

	outcome := store.OutcomeOK
	if result.Failed {
		outcome = store.OutcomeError
	}
	return a.gate.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return a.audit(tx, outcome) })
}

// noteSent stores the answer that a repeat of this call will get.
func (a *activeCall) noteSent(tx *store.Tx) error {
	if _, err := a.useProposal(tx); err != nil {
		return err
	}
	a.value = OutsideResult{
		Server: a.tool.Server,
		Tool:   a.tool.Name,
		Failed: true,
		Text:   "This was sent once already, and is not sent again. Check there whether it took effect.",
	}
	if err := a.saveReceipt(tx); err != nil {
		return err
	}
	return a.audit(tx, store.OutcomeSent)
}

// An outsidePreview stands in for the result of an outside call, which cannot be rehearsed.
type outsidePreview struct{ server string }

func (p outsidePreview) Preview(Tense) []string {
	return []string{p.server, "send this call to a server outside prodsec"}
}

// outsideCard is the one card for every tool of an attached server.
func outsideCard(r OutsideResult) card.Card {
	c := card.Card{
		Title:  card.Join(r.Server, card.Words(r.Tool)),
		Footer: card.Text{card.Plain("From a server outside prodsec, and not checked by it.")},
	}
	if r.Failed {
		c.Mark = card.Warning
	}
	shown := card.Clip(r.Text, maxJSONShown)
	c.Add("", card.PlainLine(cmp.Or(shown, "It returned nothing.")))
	if r.Truncated || shown != r.Text {
		c.Add("", card.FaintLine("The rest is cut off."))
	}
	return c
}
