package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/documents"
)

// A Request names a tool and its arguments.
type Request struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// NewRequest encodes arguments, which must be a struct or map that has a JSON form.
func NewRequest(tool string, arguments any) Request {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		panic(err)
	}
	return Request{Tool: tool, Arguments: encoded}
}

// With returns the request with one argument set.
func (r Request) With(name string, value any) Request {
	var arguments map[string]any
	if json.Unmarshal(r.Arguments, &arguments) != nil || arguments == nil {
		arguments = map[string]any{}
	}
	arguments[name] = value
	return NewRequest(r.Tool, arguments)
}

// texts are the arguments that are strings, by name.
func (r Request) texts() map[string]string {
	var texts map[string]string
	_ = json.Unmarshal(r.Arguments, &texts) // one of another type is left empty
	return texts
}

func (r Request) equals(other Request) bool {
	return r.Tool == other.Tool && string(r.Arguments) == string(other.Arguments)
}

// A Call is a request with its outcome: a result or a refusal.
type Call struct {
	Request
	Result  json.RawMessage
	Refusal *tools.Refusal
	// Value is the result as the tool returned it, if the call did not go through MCP.
	Value any
	// Proposal is set, with no result, when the call has only been proposed.
	Proposal *store.Proposal
	// Restricted means that the outcome is for the caller alone.
	Restricted bool
	// Slip marks a refusal that is of the model's own making, and not of something that the person asked for.
	Slip bool
}

// Product is the id of the product that the result is about, if it is about one.
func (c Call) Product() string {
	var result struct {
		ID string `json:"product_id"`
	}
	_ = json.Unmarshal(c.Result, &result) // a refusal has no result, and so no product
	return result.ID
}

// Source names what the result is about, if that is one product, control or document, or what a search's best match is.
func (c Call) Source() string {
	var result struct {
		ControlID string           `json:"control_id"`
		Documents []documents.Info `json:"documents"`
		documents.Info
	}
	_ = json.Unmarshal(c.Result, &result) // a result that has none of these has no such source
	switch {
	case c.Tool == documents.Search && len(result.Documents) > 0:
		return result.Documents[0].Name
	case c.Product() == "" && result.Revision > 0:
		return result.Name
	default:
		return cmp.Or(c.Product(), result.ControlID)
	}
}

// outcome is what a model is told of the call.
func (c Call) outcome() string {
	if c.Refusal != nil {
		return "Error: " + c.Refusal.Error()
	}
	return string(c.Result)
}

// Confirm makes the call that the caller in ctx was asked to confirm.
func (a *Agent) Confirm(ctx context.Context, proposalID string) (Call, error) {
	ctx, proposal, err := a.gate.Confirming(ctx, proposalID)
	if err != nil {
		return Call{}, err
	}
	return a.Call(ctx, Request{Tool: proposal.Tool, Arguments: proposal.Arguments}), nil
}

// Call makes one ready-made call for the caller in ctx, with no model.
func (a *Agent) Call(ctx context.Context, r Request) Call {
	ctx, cancel := context.WithTimeout(ctx, a.Limits.PerTool)
	defer cancel()
	call := Call{Request: r}
	result, err := a.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: r.Tool, Arguments: r.Arguments}})
	switch {
	case errors.Is(err, mcp.ErrInvalidParams):
		call.Refusal = tools.Refuse(tools.NotFound, "There is no tool %.60q.", r.Tool)
	case err == nil && !result.IsError:
		call.Result = result.RawStructuredContent
		readMeta(result.Meta, tools.MetaProposal, &call.Proposal)
		readMeta(result.Meta, tools.MetaRestricted, &call.Restricted)
	case err != nil || !readMeta(result.Meta, tools.MetaRefusal, &call.Refusal):
		a.log.Error("tool call failed", "tool", r.Tool, "error", err)
		call.Refusal = tools.Refuse(tools.Unavailable, "%s did not answer. The cause is in prodsec's log.", r.Tool)
	default:
		call.Restricted = call.Refusal.Restricted
	}
	return call
}

// CallGate is [Agent.Call] with no time limit, which an import may pass, and no MCP, whose
// encoding is a third of the work of a quick call. Even arguments that are not JSON get their audit record.
func (a *Agent) CallGate(ctx context.Context, r Request) Call {
	result, err := a.gate.Call(ctx, r.Tool, r.Arguments)
	call := Call{Request: r, Value: result.Value, Proposal: result.Proposal, Restricted: result.Restricted}
	if err == nil {
		call.Result, err = json.Marshal(result.Value)
	}
	if err != nil && !errors.As(err, &call.Refusal) {
		a.log.Error("tool call failed", "tool", r.Tool, "error", err)
		call.Refusal = tools.Failure()
	}
	call.Restricted = call.Restricted || call.Refusal != nil && call.Refusal.Restricted
	return call
}

// readMeta decodes one key of an MCP _meta object, and reports whether it was there.
func readMeta(meta *mcp.Meta, key string, into any) bool {
	if meta == nil || meta.AdditionalFields[key] == nil {
		return false
	}
	return recode(meta.AdditionalFields[key], into) == nil
}

func recode(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}
