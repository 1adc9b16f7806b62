package httpapi

import (
	"net/http"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// The values of the parameter "require".
const (
	requireReady   = "ready"
	requireSignOff = "sign_off"
)

// A readinessResponse has the whole report, even if the requirement is not met.
type readinessResponse struct {
	*apiError
	readiness.Report
	SignedOff bool `json:"signed_off"`
}

// readiness is a pipeline's gate. It answers 409 if the product does not meet what the request requires.
func (s *Server) readiness(w http.ResponseWriter, r *http.Request) error {
	query, err := parseQuery(r, "require")
	if err != nil {
		return err
	}
	required := query.Get("require")
	if required != "" && required != requireReady && required != requireSignOff {
		return badParameter("require must be ready or sign_off.")
	}

	request := card.NewRequest("check_assessment_readiness", tools.ProductRef{ProductID: r.PathValue("id")})
	report, err := tools.Value[readiness.Report](s.Gate.Call(r.Context(), request))
	if err != nil {
		return err
	}

	response := readinessResponse{Report: report, SignedOff: report.SignOff != nil && report.SignOff.Holds}
	switch {
	case required == requireReady && report.Verdict != readiness.Ready:
		response.apiError = newError(http.StatusConflict, "not_ready", report.Title()+" is NOT READY.")
	case required == requireSignOff && !response.SignedOff:
		message := report.Title() + " has no sign-off that still holds."
		response.apiError = newError(http.StatusConflict, "not_signed_off", message)
	default:
		return writeJSON(w, http.StatusOK, response)
	}
	return writeJSON(w, http.StatusConflict, response)
}
