package slacktest

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// access is what the bot token may do, and what it has been used for.
type access struct {
	granted    []string
	subscribed []string
	needed     map[string]bool
}

func newAccess(m manifest) access {
	return access{
		granted:    m.OAuth.Scopes.Bot,
		subscribed: m.Settings.Subscriptions.Events,
		needed:     map[string]bool{},
	}
}

// SetEvents subscribes the app to only these events; until then it has the manifest's.
func (s *Server) SetEvents(events ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subscribed = slices.Clone(events)
}

// SetScopes grants the bot only these scopes; until then it has the manifest's.
// A call that needs another fails with missing_scope, and an event or command
// that needs another is never delivered.
func (s *Server) SetScopes(scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.granted = slices.Clone(scopes)
}

// ScopesUsed returns, sorted, the bot scopes that calls, events and commands
// have needed, granted or not. Receiving an e-mail address from users.info or
// users.list counts as needing users:read.email.
func (s *Server) ScopesUsed() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.needed))
}

// requireScope records that scope is needed, and fails unless it is granted or empty.
func (s *Server) requireScope(scope string) error {
	if scope == "" {
		return nil
	}
	s.needed[scope] = true
	if !slices.Contains(s.granted, scope) {
		return &apiError{code: "missing_scope", needed: scope}
	}
	return nil
}

func bearer(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return ""
}

func checkToken(method, token string) error {
	want := BotToken
	if method == "apps.connections.open" {
		want = AppToken
	}

	switch token {
	case want:
		return nil
	case "":
		return refuse("not_authed")
	case BotToken, AppToken:
		return refuse("not_allowed_token_type")
	}
	return refuse("invalid_auth")
}

func (s *Server) authTest(object) (object, error) {
	return object{
		"url":     s.http.URL + "/",
		"team":    "slacktest",
		"team_id": TeamID,
		"user":    s.users[BotUserID].Name,
		"user_id": BotUserID,
		"bot_id":  BotID,
	}, nil
}
