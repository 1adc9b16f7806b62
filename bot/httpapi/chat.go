package httpapi

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"prodsec/agent"
	"prodsec/bot/terminal"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
)

// A chatResponse lists the calls that were made, even if it has an error.
type chatResponse struct {
	*apiError
	terminal.Transcript
}

// chat answers one question.
func (s *Server) chat(w http.ResponseWriter, r *http.Request) error {
	request, err := parseChatRequest(w, r)
	if err != nil {
		return err
	}
	answer := s.Agent.Ask(r.Context(), agent.Question{Text: request.Message})
	if request.AllowEdits {
		if err := s.confirmProposals(r.Context(), &answer); err != nil {
			return err
		}
	}

	apiErr := answerError(answer)
	if answer.Failure != nil && answer.Failure.Cause == agent.Refused {
		return apiErr // the question never reached the gate, so it has not been audited yet
	}

	cards := agent.Cards(s.Layout, answer, 0)
	response := chatResponse{apiError: apiErr, Transcript: terminal.NewTranscript(answer, cards...)}
	if apiErr != nil {
		return writeJSON(w, apiErr.Status, response)
	}
	return writeJSON(w, http.StatusOK, response)
}

const textStaysPending = "A text becomes evidence only once you have seen it. " +
	"To confirm it, send the pending call to /mcp."

// confirmProposals makes the writes that the model proposed. Two kinds stay pending:
// a call that could carry private data to an attached server, and a call that stores a text as evidence.
func (s *Server) confirmProposals(ctx context.Context, answer *agent.Answer) error {
	sawPrivateData := slices.ContainsFunc(answer.Calls, tools.Call.Private)
	proposals := answer.Pending
	answer.Pending = nil

	for _, proposal := range proposals {
		tool, _ := s.Gate.Lookup(proposal.Tool)
		if tool.Server != "" && sawPrivateData {
			answer.Pending = append(answer.Pending, proposal)
			continue
		}
		if evidence.SubmitsNonLink(card.Request{Tool: proposal.Tool, Arguments: proposal.Arguments}) {
			answer.Pending = append(answer.Pending, proposal)
			answer.Note = strings.TrimSpace(answer.Note + " " + textStaysPending)
			continue
		}

		call, err := s.Gate.Confirm(ctx, proposal.ID)
		if err != nil {
			return err
		}
		answer.Calls = append(answer.Calls, call)
	}
	return nil
}

var statusByCause = map[agent.Cause]int{
	agent.TooLong:          http.StatusRequestEntityTooLarge,
	agent.Refused:          http.StatusBadRequest,
	agent.Busy:             http.StatusTooManyRequests,
	agent.ModelOff:         http.StatusBadGateway,
	agent.ModelUnfit:       http.StatusBadGateway,
	agent.Failed:           http.StatusBadGateway,
	agent.ModelUnreachable: http.StatusServiceUnavailable,
	agent.TimedOut:         http.StatusGatewayTimeout,
	agent.Broken:           http.StatusInternalServerError,
}

// answerError returns nil if the question was answered.
// A question back counts as an answer, and so does "there is no such product".
func answerError(answer agent.Answer) *apiError {
	if failure := answer.Failure; failure != nil {
		return newError(statusByCause[failure.Cause], string(failure.Cause), failure.Message)
	}

	for _, call := range answer.Calls {
		refusal := call.Refusal
		switch {
		case refusal == nil:
			continue
		case refusal.Code == tools.Forbidden:
			return fromRefusal(refusal)
		case refusal.Code == tools.Unavailable:
			return fromRefusal(refusal)
		case refusal.Cause != "":
			return newError(http.StatusBadRequest, refusal.Cause, refusal.Error())
		}
	}
	return nil
}
