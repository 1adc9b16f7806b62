package httpapi

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"prodsec/store"
	"prodsec/tools"
)

// authenticated runs h for the person whose token the request has.
func (s *Server) authenticated(h handler) handler { return s.withToken(h, false) }

// openToPipelines is like [Server.authenticated], and also runs h for a product's token.
func (s *Server) openToPipelines(h handler) handler { return s.withToken(h, true) }

func (s *Server) withToken(h handler, admitsPipelines bool) handler {
	h = s.limited(h)
	return func(w http.ResponseWriter, r *http.Request) error {
		caller, err := s.authenticate(r)
		if err != nil {
			return err
		}
		ctx := tools.WithCaller(r.Context(), caller)
		if !admitsPipelines || caller.Pipeline == "" {
			if err := s.Gate.Admit(ctx, r.Pattern); err != nil {
				return err
			}
		}

		err = h(w, r.WithContext(ctx))
		if apiErr, ok := errors.AsType[*apiError](err); ok {
			apiErr.caller = caller
		}
		return err
	}
}

// limited makes h wait while its caller has too many requests running, and refuses it if too many wait.
func (s *Server) limited(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		release, err := s.inFlight.Take(r.Context(), tools.CallerFrom(r.Context()).ID())
		if err != nil {
			const message = "Too many requests are under way. Try again in a moment."
			return newError(http.StatusTooManyRequests, "busy", message)
		}
		defer release()
		return h(w, r)
	}
}

func (s *Server) authenticate(r *http.Request) (tools.Caller, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		const message = "Send a token as Authorization: Bearer TOKEN. An admin makes one with prodsec token create."
		return tools.Caller{}, badToken(message)
	}
	token, err := s.liveToken(r.Context(), strings.TrimSpace(secret))
	if err != nil {
		return tools.Caller{}, err
	}
	if token.ProductID != "" {
		return pipelineCaller(token), nil
	}
	person, role, err := s.Identify(r.Context(), token.Person)
	if err != nil {
		return tools.Caller{}, err
	}

	caller := tools.Caller{Person: person, Role: role, Door: "http " + token.ID, Reach: tools.Read | tools.Direct}
	if token.Scope == store.WriteScope {
		caller.Reach |= tools.Write
	}
	return caller, nil
}

func pipelineCaller(token store.Token) tools.Caller {
	caller := tools.PipelineCaller(token.Person, token.ProductID, "http "+token.ID)
	if token.Scope != store.WriteScope {
		return caller.Within(tools.Read)
	}
	return caller
}

// liveToken returns the token that has this secret, unless it has expired or been revoked.
func (s *Server) liveToken(ctx context.Context, secret string) (store.Token, error) {
	token, err := s.DB.TokenWith(ctx, secret)
	if errors.Is(err, store.ErrNotFound) {
		return store.Token{}, badToken("That is not a token of this server's.")
	}
	if err != nil {
		return store.Token{}, err
	}
	if !token.IsLive(s.DB.Now()) {
		return store.Token{}, badToken("The token " + token.ID + " has expired, or has been revoked.")
	}
	return token, nil
}

func badToken(message string) *apiError {
	return newError(http.StatusUnauthorized, "bad_token", message)
}
