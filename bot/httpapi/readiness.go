package httpapi

import (
	"net/http"

	"prodsec/tools/readiness"
)

// readiness is a pipeline's gate. It answers 409 if the version does not meet what the request requires.
func (s *Server) readiness(w http.ResponseWriter, r *http.Request) error {
	parameters, err := parseQuery(r, "require", "version")
	if err != nil {
		return err
	}
	query := readiness.GateQuery{
		Product: r.PathValue("id"),
		Version: parameters.Get("version"),
		Require: parameters.Get("require"),
	}
	if query.Require != "" && query.Require != readiness.RequireReady && query.Require != readiness.RequireSignOff {
		return badParameter("require must be ready or sign_off.")
	}

	gate, err := query.Decide(s.Gate.Call(r.Context(), query.Request()))
	if err != nil {
		return err
	}
	if gate.Cause != "" {
		return writeJSON(w, http.StatusConflict, gate)
	}
	return writeJSON(w, http.StatusOK, gate)
}
