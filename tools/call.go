package tools

import (
	"encoding/json"
	"fmt"

	"prodsec/store"
	"prodsec/tools/card"
)

// A Call is a request together with its outcome. Exactly one of Value, Refusal and Proposal is set.
// The same value goes from the gate to the door and its card.
type Call struct {
	card.Request
	// Value is the tool's result, of the type that the tool declares. See [Value].
	Value   any
	Refusal *Refusal
	// Proposal is set when a write was only proposed.
	Proposal *store.Proposal
	// Audience says who may see the outcome.
	Audience Audience

	draw func(card.Layout, any) card.Card
}

// Refused returns the outcome of a request that a door has refused by itself.
func Refused(request card.Request, refusal *Refusal) Call {
	return Call{Request: request, Refusal: refusal}
}

// Private reports whether only the caller may see the outcome.
func (c Call) Private() bool { return c.Audience == Asker }

// Err returns the refusal, or nil.
func (c Call) Err() error {
	if c.Refusal != nil {
		return c.Refusal
	}
	return nil
}

// Value returns a call's result as the type that its tool declares, or returns its refusal.
func Value[Out any](call Call) (Out, error) {
	out, ok := call.Value.(Out)
	if call.Refusal != nil {
		return out, call.Refusal
	}
	if !ok {
		return out, fmt.Errorf("%s returned %T, not %T", call.Tool, call.Value, out)
	}
	return out, nil
}

// JSON encodes the result. It returns nil if the call has none.
func (c Call) JSON() json.RawMessage {
	if c.Value == nil {
		return nil
	}
	encoded, err := json.Marshal(c.Value)
	if err != nil {
		panic(fmt.Sprintf("encode the result of %s: %v", c.Tool, err)) // its type is a mistake in the program
	}
	return encoded
}

// A ProductResult is a result that is about one product. A result that embeds [ProductVersion] is one.
type ProductResult interface {
	AboutProduct() string
}

// A VersionResult is a result that is about one version of a product. A result that embeds [ProductVersion] is one.
type VersionResult interface {
	AboutVersion() ProductVersion
}

// A SourcedResult is a result that names the control or the document that it comes from.
type SourcedResult interface {
	SourceName() string
}

// Product returns the id of the product that the result is about, or "".
func (c Call) Product() string {
	if result, ok := c.Value.(ProductResult); ok {
		return result.AboutProduct()
	}
	return ""
}

// Source names the product, control or document that the result is about, or returns "".
func (c Call) Source() string {
	if result, ok := c.Value.(SourcedResult); ok {
		return result.SourceName()
	}
	return c.Product()
}
