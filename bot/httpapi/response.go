package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"

	"prodsec/tools"
)

// An apiError is the body of a response that is not a success.
type apiError struct {
	Status int `json:"-"`
	// Cause is a word that a program can rely on.
	Cause string `json:"cause"`
	// Message is for people.
	Message string `json:"error"`

	caller tools.Caller // for the audit log; zero if there is no valid token
}

func newError(status int, cause, message string) *apiError {
	return &apiError{Status: status, Cause: cause, Message: message}
}

func (e *apiError) Error() string { return e.Message }

var statusByRefusal = map[tools.Code]int{
	tools.Invalid:     http.StatusBadRequest,
	tools.NotFound:    http.StatusNotFound,
	tools.Forbidden:   http.StatusForbidden,
	tools.Conflict:    http.StatusConflict,
	tools.Stale:       http.StatusConflict,
	tools.Unavailable: http.StatusInternalServerError,
}

func fromRefusal(refusal *tools.Refusal) *apiError {
	return newError(statusByRefusal[refusal.Code], string(refusal.Code), refusal.Error())
}

func writeError(w http.ResponseWriter, apiErr *apiError) {
	_ = writeJSON(w, apiErr.Status, apiErr) // an apiError always encodes
}

// writeJSON fails only if body cannot be encoded. It ignores a write error, which means that the client has gone.
func writeJSON(w http.ResponseWriter, status int, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return fmt.Errorf("encode response: %w", err)
	}

	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="prodsec"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "5")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n'))
	return nil
}
