package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"prodsec/tools"
)

// A handler writes a response, or returns an error for [Server.wrap] to write.
//
// It returns an [apiError] for what this door refuses by itself, and that is then audited.
// The gate has already audited a [tools.Refusal].
type handler func(http.ResponseWriter, *http.Request) error

// wrap adds what every route has: it refuses other sites' pages, and turns an error into a response.
func (s *Server) wrap(route string, h handler) http.HandlerFunc {
	h = sameOriginOnly(h)
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")

		err := h(w, r)
		if err == nil {
			return
		}
		if apiErr, ok := errors.AsType[*apiError](err); ok {
			s.auditRefusal(r.Context(), route, apiErr)
			writeError(w, apiErr)
			return
		}
		if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
			writeError(w, fromRefusal(refusal))
			return
		}

		// The text of any other error is only for the log.
		s.Log.Error("cannot serve a request", "error", err)
		writeError(w, fromRefusal(tools.Failure()))
	}
}

func (s *Server) auditRefusal(ctx context.Context, route string, apiErr *apiError) {
	caller := apiErr.caller
	isAnonymous := caller.Door == ""
	if isAnonymous {
		if allowed := s.anonymousAudits.Allow(); !allowed {
			return
		}
	}

	caller.Door = cmp.Or(caller.Door, "http")
	refusal := tools.Refuse(tools.Forbidden, "%d %s: %s", apiErr.Status, apiErr.Cause, apiErr.Message)
	_ = s.Gate.Deny(tools.WithCaller(ctx, caller), route, refusal) // it returns this same refusal
}

func sameOriginOnly(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !isOriginAllowed(r) {
			const message = "Requests from the pages of other sites are refused."
			return newError(http.StatusForbidden, "foreign_origin", message)
		}
		return h(w, r)
	}
}

// isOriginAllowed allows a browser's request only from a page at this same loopback address.
// The owner of any other host name could have pointed it here, which is called DNS rebinding.
func isOriginAllowed(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	if err != nil {
		return false
	}
	isLoopback := origin.Hostname() == "localhost" || net.ParseIP(origin.Hostname()).IsLoopback()
	return isLoopback && origin.Host == r.Host
}

// unknownRoute says whether the method or the path is wrong. Neither is audited.
func (s *Server) unknownRoute(w http.ResponseWriter, r *http.Request) error {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut} {
		_, pattern := s.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL})
		if pattern != "/" {
			methods = append(methods, method)
		}
	}
	if len(methods) > 0 {
		w.Header().Set("Allow", strings.Join(methods, ", "))
		message := "That route takes only " + strings.Join(methods, " and ") + "."
		writeError(w, newError(http.StatusMethodNotAllowed, "wrong_method", message))
		return nil
	}
	writeError(w, newError(http.StatusNotFound, "no_such_route", "There is no such route; /openapi.yaml lists them."))
	return nil
}
