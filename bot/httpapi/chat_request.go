package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"prodsec/agent"
	"prodsec/tools"
)

// maxChatBody fits the longest message, even if JSON escapes every character as a surrogate pair of 12 bytes.
const maxChatBody = 12*agent.MaxQuestion + 1024

const chatUsage = "The body must be one JSON object with a message and no other key but allow_edits, " +
	`as in {"message": "is PROD-002 ready?", "allow_edits": false}.`

type chatRequest struct {
	Message    string `json:"message"`
	AllowEdits bool   `json:"allow_edits"`
}

func parseChatRequest(w http.ResponseWriter, r *http.Request) (chatRequest, error) {
	var request chatRequest
	err := decodeStrictly(http.MaxBytesReader(w, r.Body, maxChatBody), &request)
	_, isBodyTooLarge := errors.AsType[*http.MaxBytesError](err)
	if isBodyTooLarge || utf8.RuneCountInString(request.Message) > agent.MaxQuestion {
		message := fmt.Sprintf("A message may have at most %d characters.", agent.MaxQuestion)
		return chatRequest{}, newError(http.StatusRequestEntityTooLarge, string(agent.TooLong), message)
	}
	if err != nil || strings.TrimSpace(request.Message) == "" {
		return chatRequest{}, newError(http.StatusBadRequest, "malformed_body", chatUsage)
	}

	if request.AllowEdits && !mayWrite(r.Context()) {
		const message = "allow_edits needs a token with the scope write."
		return chatRequest{}, newError(http.StatusForbidden, string(tools.Forbidden), message)
	}
	return request, nil
}

// decodeStrictly decodes one JSON value. It fails on an unknown key, and if anything follows the value.
func decodeStrictly(body io.Reader, into any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the object")
	}
	return nil
}
