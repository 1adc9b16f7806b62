package slacktest

import (
	"encoding/json"
	"net/http"
)

// A responder is the state of one response_url.
type responder struct {
	user    string
	channel string
	clicked *post // nil for a command
	uses    int
}

// Command runs a slash command, such as "/readiness", once a socket is open.
// A message in the ack is posted like any other.
func (s *Server) Command(user, channel, command, text string) *Envelope {
	s.tb.Helper()
	s.WaitConnected()
	s.mu.Lock()
	defer s.mu.Unlock()
	to := &responder{user: user, channel: channel}
	e := s.newEnvelope(slashCommands, encode(object{
		"api_app_id":            appID,
		"team_id":               TeamID,
		"is_enterprise_install": "false",
		"channel_id":            channel,
		"channel_name":          s.conversations[channel].label(),
		"user_id":               user,
		"user_name":             s.users[user].Name,
		"command":               command,
		"text":                  text,
		"response_url":          s.responseURL(to),
		"trigger_id":            s.newTrigger(user),
	}))
	e.scope = "commands"
	e.apply = func(e *Envelope, body object) {
		// A response_type alone only decides whether the command is shown.
		hasOnlyType := len(body) == 1 && body["response_type"] != nil
		if len(body) == 0 || hasOnlyType {
			return
		}
		if err := s.record("ack of "+command, checkMessage(body)); err != nil {
			return // an ack gets no reply
		}
		s.publish(to.message("ack", e.ack, body), body)
	}
	s.deliver(e)
	return e
}

// message addresses a new reply, which is ephemeral unless it says otherwise.
// Only a public one can go to a thread.
func (to *responder) message(via string, raw json.RawMessage, body object) Message {
	m := Message{Channel: to.channel, OnlyFor: to.user, Via: via, Raw: raw}
	if body.str("response_type") == "in_channel" {
		m.OnlyFor = ""
		m.ThreadTS = body.str("thread_ts")
	}
	return m
}

func (s *Server) responseURL(to *responder) string {
	id := s.newID("R")
	s.responders[id] = to
	return s.http.URL + "/respond/" + id
}

const viaResponse = "response_url"

func (s *Server) serveResponse(w http.ResponseWriter, r *http.Request) {
	body, err := readArgs(r)
	if err != nil {
		s.handle(w, viaResponse, func(w http.ResponseWriter) {
			s.violate("%s: %v", viaResponse, err)
			writeError(w, refuse("invalid_payload"))
		})
		return
	}

	s.handle(w, viaResponse, func(w http.ResponseWriter) {
		to := s.responders[r.PathValue("id")]
		if err := s.respond(to, body); err != nil {
			writeError(w, err)
			return
		}
		writeOK(w, object{})
	})
}

// respond acts on a post to a response_url. Only a click has an original to
// replace or delete, and it is replaced unless replace_original is false.
func (s *Server) respond(to *responder, body object) error {
	if to == nil {
		return refuse("expired_url")
	}

	to.uses++
	if to.uses > maxResponses {
		return refuse("used_url")
	}

	original := to.clicked
	if body.flag("delete_original") {
		if original == nil || original.deleted {
			return refuse("message_not_found")
		}
		original.deleted = true
		original.current.outdated = true
		if size(body["text"])+size(body["blocks"]) == 0 {
			return nil
		}
		original = nil
	}
	if err := s.record(viaResponse, checkPost(body)); err != nil {
		return err
	}

	switch {
	case original == nil || body["replace_original"] == false:
		s.publish(to.message(viaResponse, encode(body), body), body)
	case original.deleted:
		return refuse("message_not_found")
	default:
		s.rewrite(original, viaResponse, encode(body), body)
	}
	return nil
}
