package terminal

import (
	"encoding/json"

	"prodsec/agent"
	"prodsec/tools/card"
)

// A Transcript is an answer for a program to read.
type Transcript struct {
	Reply      string         `json:"reply"`
	Calls      []CallRecord   `json:"calls"`
	Pending    []card.Request `json:"pending"`
	ModelCalls int            `json:"model_calls"`
}

// A CallRecord is one tool call, with its result or its error.
type CallRecord struct {
	card.Request
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// NewTranscript records an answer that was laid out as cards.
func NewTranscript(a agent.Answer, cards ...card.Card) Transcript {
	t := Transcript{Reply: PlainText(cards...), Calls: []CallRecord{}, Pending: []card.Request{}, ModelCalls: a.ModelCalls}
	for _, call := range a.Calls {
		record := CallRecord{Request: call.Request, Result: call.JSON()}
		if call.Refusal != nil {
			record.Error = call.Refusal.Error()
		}
		t.Calls = append(t.Calls, record)
	}
	for _, p := range a.Pending {
		t.Pending = append(t.Pending, card.Request{Tool: p.Tool, Arguments: p.Arguments})
	}
	return t
}
