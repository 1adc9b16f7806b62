package terminal

import (
	"encoding/json"

	"prodsec/agent"
	"prodsec/agent/route"
	"prodsec/tools/card"
)

// A Transcript is an answer for a program to read.
type Transcript struct {
	Reply      string         `json:"reply"`
	Calls      []CallRecord   `json:"calls"`
	Pending    []card.Request `json:"pending"`
	Choices    []route.Choice `json:"choices"`
	ModelCalls int            `json:"model_calls"`
}

// A CallRecord is one tool call, with its result or its error.
type CallRecord struct {
	card.Request
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// NewTranscript records an answer, and the cards that were drawn for it.
func NewTranscript(answer agent.Answer, cards ...card.Card) Transcript {
	transcript := Transcript{
		Reply:      unstyledText(cards...),
		Calls:      []CallRecord{},
		Pending:    []card.Request{},
		Choices:    append([]route.Choice{}, answer.Choices...),
		ModelCalls: answer.ModelCalls,
	}
	for _, call := range answer.Calls {
		record := CallRecord{Request: call.Request, Result: call.JSON()}
		if call.Refusal != nil {
			record.Error = call.Refusal.Error()
		}
		transcript.Calls = append(transcript.Calls, record)
	}
	for _, proposal := range answer.Pending {
		request := card.Request{Tool: proposal.Tool, Arguments: proposal.Arguments}
		transcript.Pending = append(transcript.Pending, request)
	}
	return transcript
}
