package httpapi

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"prodsec/store"
	"prodsec/tools"
)

// guard refuses other sites' pages, and turns a handler's error into a reply. It audits
// what this door refuses by itself; the gate has audited its own refusals.
func (s *Server) guard(route string, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		var err error = refuse(http.StatusForbidden, "foreign_origin", "Requests from the pages of other sites are refused.")
		if !isForeign(r) {
			err = h(w, r)
		}
		if err == nil {
			return
		}
		f, ours := errors.AsType[*failure](err)
		if !ours {
			f = s.failureOf(err)
		} else if f.caller.Door != "" || s.strangers.Allow() {
			f.caller.Door = cmp.Or(f.caller.Door, "http")
			_ = s.Gate.Deny(tools.WithCaller(r.Context(), f.caller), route, tools.Refuse(tools.Forbidden, "%d %s: %s", f.Status, f.Cause, f.Message)) // the error is this same refusal
		}
		f.write(w)
	}
}

// isForeign allows only a page that this machine has served from this very address. Any other
// name could have been pointed here by whoever owns it.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	u, err := url.Parse(origin)
	return err != nil || u.Host != r.Host || u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}

// authenticated runs h for the person whose token the request has.
func (s *Server) authenticated(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		caller, err := s.callerOf(r)
		if err != nil {
			return err
		}
		ctx := tools.WithCaller(r.Context(), caller)
		if err := s.Gate.Admit(ctx, r.Pattern); err != nil {
			return err
		}
		if release, busy := s.inFlight.Take(ctx, caller.ID()); busy == nil {
			defer release()
			err = h(w, r.WithContext(ctx))
		} else {
			err = refuse(http.StatusTooManyRequests, "busy", "Too many requests are under way. Try again in a moment.")
		}
		if f, ours := errors.AsType[*failure](err); ours {
			f.caller = caller
		}
		return err
	}
}

func (s *Server) callerOf(r *http.Request) (tools.Caller, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return tools.Caller{}, refuse(http.StatusUnauthorized, "bad_token", "Send a token as Authorization: Bearer TOKEN. An admin makes one with prodsec token create.")
	}
	var token store.Token
	err := s.DB.Read(r.Context(), func(tx *store.Tx) (err error) {
		token, err = tx.TokenWith(strings.TrimSpace(secret))
		return err
	})
	switch {
	case errors.Is(err, store.ErrNotFound):
		return tools.Caller{}, refuse(http.StatusUnauthorized, "bad_token", "That is not a token of this server's.")
	case err != nil:
		return tools.Caller{}, err
	case !token.IsLive(s.DB.Now()):
		return tools.Caller{}, refuse(http.StatusUnauthorized, "bad_token", "The token "+token.ID+" has expired, or has been revoked.")
	}
	caller := tools.Caller{Door: "http " + token.ID, Reach: tools.Read | tools.Direct}
	if token.Scope == store.WriteScope {
		caller.Reach |= tools.Write
	}
	caller.Person, caller.Role, err = s.Identify(r.Context(), token.Person)
	return caller, err
}

// serveMCP keeps an outside client from the tools behind the bot's own screens.
func serveMCP(mcp http.Handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		caller := tools.CallerFrom(r.Context()).Within(tools.Read | tools.Write)
		mcp.ServeHTTP(w, r.WithContext(tools.WithCaller(r.Context(), caller)))
		return nil
	}
}
