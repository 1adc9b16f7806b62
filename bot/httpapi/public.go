package httpapi

// This file has the routes that need no token.

import (
	_ "embed"
	"net/http"
)

// OpenAPI describes the routes.
//
//go:embed openapi.yaml
var OpenAPI []byte

func openAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(OpenAPI) // an error means that the client has gone
	return nil
}

type healthResponse struct {
	Status string `json:"status"`
}

func healthz(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, healthResponse{Status: "ok"})
}

// readyz writes its own error, so that a failing probe is not audited.
func (s *Server) readyz(w http.ResponseWriter, r *http.Request) error {
	if err := s.Ready(r.Context()); err != nil {
		writeError(w, newError(http.StatusServiceUnavailable, "not_ready", err.Error()))
		return nil
	}
	return writeJSON(w, http.StatusOK, healthResponse{Status: "ready"})
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) error {
	s.Metrics.ServeHTTP(w, r)
	return nil
}
