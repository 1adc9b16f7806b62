package httpapi

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/record"
)

// parameters refuses any but the allowed ones, since a mistyped gate would otherwise let a build through.
func parameters(r *http.Request, allowed ...string) (map[string]string, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	given := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if given[name] = query.Get(name); !slices.Contains(allowed, name) || len(query[name]) > 1 || given[name] == "" {
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "invalid", "The parameters, each given once and with a value, are: "+strings.Join(allowed, ", ")+".")
	}
	return given, nil
}

type verdict struct {
	*failure
	readiness.Report
	SignedOff bool `json:"signed_off"`
}

func (s *Server) readiness(w http.ResponseWriter, r *http.Request) error {
	given, err := parameters(r, "require")
	if err != nil {
		return err
	}
	required := given["require"]
	if !slices.Contains([]string{"", "ready", "sign_off"}, required) {
		return refuse(http.StatusBadRequest, "invalid", "require must be ready or sign_off.")
	}
	result, err := tools.Value[readiness.Report](s.Gate.Call(r.Context(), card.NewRequest("check_assessment_readiness", tools.ProductRef{ProductID: r.PathValue("id")})))
	if err != nil {
		return err
	}
	v := verdict{Report: result, SignedOff: result.SignOff != nil && result.SignOff.Holds}
	switch {
	case required == "ready" && result.Verdict != readiness.Ready:
		v.failure = refuse(http.StatusConflict, "not_ready", result.Title()+" is NOT READY.")
	case required == "sign_off" && !v.SignedOff:
		v.failure = refuse(http.StatusConflict, "not_signed_off", result.Title()+" has no sign-off that still holds.")
	default:
		return reply(w, http.StatusOK, v)
	}
	return reply(w, http.StatusConflict, v)
}

func (s *Server) audit(w http.ResponseWriter, r *http.Request) error {
	given, err := parameters(r, "since", "until", "person", "product_id", "after", "through", "limit")
	if err != nil {
		return err
	}
	query := record.LogQuery{Since: given["since"], Until: given["until"], Person: given["person"], ProductID: given["product_id"]}
	for name, into := range map[string]*int{"after": &query.After, "through": &query.Through, "limit": &query.Limit} {
		if *into, err = strconv.Atoi(cmp.Or(given[name], "0")); err != nil {
			return refuse(http.StatusBadRequest, "invalid", name+" must be a whole number.")
		}
	}
	caller := tools.CallerFrom(r.Context())
	caller.Reach = tools.Local // for this one call
	page, err := tools.Value[record.LogPage](s.Gate.Call(tools.WithCaller(r.Context(), caller), card.NewRequest("read_audit_log", query)))
	if err != nil {
		return err
	}
	page.Records = tools.OrEmpty(page.Records)
	return reply(w, http.StatusOK, page)
}

type health struct {
	Status string `json:"status"`
}

func (s *Server) readyz(w http.ResponseWriter, r *http.Request) error {
	if err := s.Ready(r.Context()); err != nil {
		return reply(w, http.StatusServiceUnavailable, refuse(0, "not_ready", err.Error()))
	}
	return reply(w, http.StatusOK, health{"ready"})
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(OpenAPI) // a client that has gone is nobody's concern
	return nil
}

// unknown tells a wrong method from a wrong path.
func (s *Server) unknown(w http.ResponseWriter, r *http.Request) error {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			w.Header().Set("Allow", method)
			return reply(w, http.StatusMethodNotAllowed, refuse(0, "wrong_method", "That route takes only "+method+"."))
		}
	}
	return reply(w, http.StatusNotFound, refuse(0, "no_such_route", "There is no such route; /openapi.yaml lists them."))
}
