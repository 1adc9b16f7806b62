package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"

	"prodsec/tools"
)

// A failure is a reply that is not a success.
type failure struct {
	Status int `json:"-"`
	// Cause is a word that a program can rely on, and Message is for people.
	Cause   string `json:"cause"`
	Message string `json:"error"`

	caller tools.Caller // if it is known
}

func refuse(status int, cause, message string) *failure {
	return &failure{Status: status, Cause: cause, Message: message}
}

func (f *failure) Error() string { return f.Message }

func (f *failure) write(w http.ResponseWriter) { _ = reply(w, f.Status, f) } // a failure always encodes

var statuses = map[tools.Code]int{
	tools.Invalid: http.StatusBadRequest, tools.NotFound: http.StatusNotFound, tools.Forbidden: http.StatusForbidden,
	tools.Conflict: http.StatusConflict, tools.Stale: http.StatusConflict, tools.Unavailable: http.StatusInternalServerError,
}

// failureOf lets out only a refusal's own words.
func (s *Server) failureOf(err error) *failure {
	refusal, refused := errors.AsType[*tools.Refusal](err)
	if !refused {
		s.Log.Error("cannot serve a request", "error", err)
		refusal = tools.Failure()
	}
	return refuse(statuses[refusal.Code], string(refusal.Code), refusal.Error())
}

// reply fails only if body cannot be encoded. A client that has gone is nobody's concern.
func reply(w http.ResponseWriter, status int, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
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
