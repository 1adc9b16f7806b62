package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"prodsec/agent"
	"prodsec/bot/terminal"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
)

// maxBody is room for the longest message, with every character escaped as a surrogate pair.
const maxBody = 12*agent.MaxQuestion + 1024

type chatRequest struct {
	Message    string `json:"message"`
	AllowEdits bool   `json:"allow_edits"`
}

// A chatReply that fails still has the calls that were made.
type chatReply struct {
	*failure
	terminal.Transcript
}

func readChat(w http.ResponseWriter, r *http.Request) (in chatRequest, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&in); err == nil {
		if _, end := decoder.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("more follows the object")
		}
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)), utf8.RuneCountInString(in.Message) > agent.MaxQuestion:
		return in, refuse(http.StatusRequestEntityTooLarge, string(agent.TooLong), fmt.Sprintf("A message may have at most %d characters.", agent.MaxQuestion))
	case err != nil, strings.TrimSpace(in.Message) == "":
		return in, refuse(http.StatusBadRequest, "malformed_body", `The body must be one JSON object with a message and no other key but allow_edits, as in {"message": "is PROD-002 ready?", "allow_edits": false}.`)
	case in.AllowEdits && tools.CallerFrom(r.Context()).Reach&tools.Write == 0:
		return in, refuse(http.StatusForbidden, string(tools.Forbidden), "allow_edits needs a token with the scope write.")
	}
	return in, nil
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) error {
	in, err := readChat(w, r)
	if err != nil {
		return err
	}
	answer := s.Agent.Ask(r.Context(), agent.Question{Text: in.Message})
	if in.AllowEdits {
		if err := s.confirm(r.Context(), &answer); err != nil {
			return err
		}
	}
	out := chatReply{failureIn(answer), terminal.NewTranscript(answer, agent.Cards(s.Layout, answer, 0)...)}
	switch {
	case out.failure == nil:
		return reply(w, http.StatusOK, out)
	case answer.Trouble != nil && answer.Trouble.Cause == agent.Refused:
		return out.failure // it never reached the gate, and so has yet to be audited
	default:
		return reply(w, out.Status, out)
	}
}

const confirmText = "A text becomes evidence only once you have seen it. To confirm it, send the pending call to /mcp."

// confirm makes the writes that the model proposed. A call that could carry restricted
// data to another server stays pending, as does one that makes evidence of a text.
func (s *Server) confirm(ctx context.Context, answer *agent.Answer) error {
	proposed, sawRestricted := answer.Pending, slices.ContainsFunc(answer.Calls, func(c tools.Call) bool { return c.Private() })
	answer.Pending = nil
	for _, p := range proposed {
		if spec, _ := s.Gate.Lookup(p.Tool); spec.Server != "" && sawRestricted {
			answer.Pending = append(answer.Pending, p)
			continue
		}
		if evidence.SubmitsNonLink(card.Request{Tool: p.Tool, Arguments: p.Arguments}) {
			answer.Pending = append(answer.Pending, p)
			answer.Note = strings.TrimSpace(answer.Note + " " + confirmText)
			continue
		}
		call, err := s.Gate.Confirm(ctx, p.ID)
		if err != nil {
			return err
		}
		answer.Calls = append(answer.Calls, call)
	}
	return nil
}

var troubleStatuses = map[agent.Cause]int{
	agent.TooLong: http.StatusRequestEntityTooLarge, agent.Refused: http.StatusBadRequest, agent.Busy: http.StatusTooManyRequests,
	agent.ModelOff: http.StatusBadGateway, agent.ModelUnfit: http.StatusBadGateway, agent.Failed: http.StatusBadGateway,
	agent.ModelUnreachable: http.StatusServiceUnavailable, agent.TimedOut: http.StatusGatewayTimeout, agent.Broken: http.StatusInternalServerError,
}

// failureIn returns nil for an answer, which a question back and "there is no such product" both are.
func failureIn(a agent.Answer) *failure {
	if t := a.Trouble; t != nil {
		return refuse(troubleStatuses[t.Cause], string(t.Cause), t.Message)
	}
	calls := a.Calls
	if a.ModelCalls > 0 { // it may have strayed into a refusal, and then answered or even made a change
		calls = calls[max(0, len(calls)-1):]
	}
	for _, call := range calls {
		switch r := call.Refusal; {
		case r == nil:
		case r.Code == tools.Forbidden, r.Code == tools.Unavailable && a.Prose == "":
			return refuse(statuses[r.Code], string(r.Code), r.Error())
		case r.Field == "name" && slices.Contains([]string{"read_document", "scan_document", "edit_document"}, call.Tool):
			return refuse(http.StatusBadRequest, "unknown_document", r.Error())
		}
	}
	return nil
}
