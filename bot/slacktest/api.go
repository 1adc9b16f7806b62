package slacktest

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"
)

// A method of the Web API. Its scope is empty if it needs none, or if that
// depends on the kind of conversation, in which case run asks for it.
type method struct {
	scope string
	run   func(s *Server, args object) (object, error)
}

var methods = map[string]method{
	"apps.connections.open":                 {"", (*Server).connectionsOpen},
	"auth.test":                             {"", (*Server).authTest},
	"users.info":                            {"users:read", (*Server).usersInfo},
	"users.list":                            {"users:read", (*Server).usersList},
	"users.lookupByEmail":                   {"users:read.email", (*Server).usersLookupByEmail},
	"usergroups.users.list":                 {"usergroups:read", (*Server).usergroupsUsersList},
	"conversations.info":                    {"", (*Server).conversationsInfo},
	"conversations.list":                    {"", (*Server).conversationsList},
	"conversations.members":                 {"", (*Server).conversationsMembers},
	"conversations.open":                    {"im:write", (*Server).conversationsOpen},
	"conversations.history":                 {"", (*Server).conversationsHistory},
	"conversations.replies":                 {"", (*Server).conversationsReplies},
	"chat.postMessage":                      {"chat:write", (*Server).chatPostMessage},
	"chat.postEphemeral":                    {"chat:write", (*Server).chatPostEphemeral},
	"chat.update":                           {"chat:write", (*Server).chatUpdate},
	"reactions.add":                         {"reactions:write", (*Server).reactionsAdd},
	"reactions.remove":                      {"reactions:write", (*Server).reactionsRemove},
	"agents.sessions.setStatus":             {"chat:write", (*Server).setStatus},
	"assistant.threads.setSuggestedPrompts": {"assistant:write", (*Server).setSuggestedPrompts},
	"views.open":                            {"", (*Server).viewsOpen},
	"views.push":                            {"", (*Server).viewsPush},
	"views.update":                          {"", (*Server).viewsUpdate},
	"views.publish":                         {"", (*Server).viewsPublish},
	"files.info":                            {"files:read", (*Server).filesInfo},
	"files.getUploadURLExternal":            {"files:write", (*Server).filesGetUploadURL},
	"files.completeUploadExternal":          {"files:write", (*Server).filesCompleteUpload},
}

// An apiError is one that Slack reports with status 200 and ok:false.
type apiError struct {
	code    string
	needed  string // the scope, for missing_scope
	details []string
}

func (e *apiError) Error() string { return e.code }

func refuse(code string) error { return &apiError{code: code} }

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	args, err := readArgs(r)
	if err != nil {
		s.handle(w, name, func(w http.ResponseWriter) {
			s.setScopesHeader(w)
			s.violate("%s: %v", name, err)
			writeError(w, refuse("invalid_arguments"))
		})
		return
	}

	token := cmp.Or(bearer(r), args.str("token"))
	delete(args, "token")
	s.handle(w, name, func(w http.ResponseWriter) {
		s.setScopesHeader(w)
		reply, err := s.call(name, token, args)
		if err != nil {
			writeError(w, err)
			return
		}
		writeOK(w, reply)
	})
}

func (s *Server) setScopesHeader(w http.ResponseWriter) {
	w.Header().Set("X-OAuth-Scopes", strings.Join(s.granted, ","))
}

func (s *Server) call(name, token string, args object) (object, error) {
	m, ok := methods[name]
	if !ok {
		s.violate("%s: unknown method", name)
		return nil, refuse("unknown_method")
	}
	if err := checkToken(name, token); err != nil {
		return nil, err
	}
	if err := s.requireScope(m.scope); err != nil {
		return nil, err
	}
	return m.run(s, args)
}

func (s *Server) serveUnknown(w http.ResponseWriter, r *http.Request) {
	s.locked(func() { s.violate("%s %s: unknown address", r.Method, r.URL.Path) })
	http.NotFound(w, r)
}

func writeOK(w http.ResponseWriter, reply object) {
	reply["ok"] = true
	writeJSON(w, reply)
}

func writeError(w http.ResponseWriter, err error) {
	reply := object{"ok": false, "error": err.Error()}
	if e, ok := errors.AsType[*apiError](err); ok {
		reply.setIf("needed", e.needed)
		if len(e.details) > 0 {
			reply["response_metadata"] = object{"messages": e.details}
		}
	}
	writeJSON(w, reply)
}

func writeJSON(w http.ResponseWriter, reply object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	send(w, encode(reply))
}

// send writes a response body. It can only fail because the client has gone.
func send(w http.ResponseWriter, body []byte) { _, _ = w.Write(body) }

// page answers with the page of items that args ask for, listed under key.
func page[T, Wire any](args object, key string, items []T, wire func(T) Wire) (object, error) {
	start, err := strconv.Atoi(cmp.Or(args.str("cursor"), "0"))
	if err != nil || start < 0 || start > len(items) {
		return nil, refuse("invalid_cursor")
	}

	limit := int(args.number("limit"))
	if limit <= 0 {
		limit = 100
	}

	end := min(start+min(limit, 1000), len(items))
	listed := make([]Wire, 0, end-start)
	for _, item := range items[start:end] {
		listed = append(listed, wire(item))
	}

	next := ""
	if end < len(items) {
		next = strconv.Itoa(end)
	}
	return object{key: listed, "has_more": next != "", "response_metadata": object{"next_cursor": next}}, nil
}
