package slacktest

import "encoding/json"

// transcript is everything that has been said.
type transcript struct {
	posts      []*post            // the bot's, in order
	versions   []*version         // every version of those, in order
	history    map[string][]*post // by conversation: everyone's, but no ephemeral ones
	byTS       map[string]*post
	responders map[string]*responder
}

func newTranscript() transcript {
	return transcript{history: map[string][]*post{}, byTS: map[string]*post{}, responders: map[string]*responder{}}
}

// A post is a message by anyone, as it stands now.
type post struct {
	Message
	user     string
	botID    string
	editedAt string
	metadata object
	deleted  bool
	current  *version // nil unless the bot wrote it
}

type version struct {
	Message
	outdated bool // since replaced or deleted
	skip     int  // Next has returned this many versions in a row, from this one on
}

func (p *post) wire() object {
	msg := object{"type": "message", "user": p.user, "ts": p.TS, "text": p.Text}
	msg.setIf("thread_ts", p.ThreadTS)
	msg.setIf("bot_id", p.botID)
	if blocks := document(p.Raw).list("blocks"); len(blocks) > 0 {
		msg["blocks"] = blocks
	}
	if p.editedAt != "" {
		msg["edited"] = object{"user": p.user, "ts": p.editedAt}
	}
	if p.metadata != nil {
		msg["metadata"] = p.metadata
	}
	if len(p.Files) > 0 {
		msg["files"] = wireEach(p.Files, File.wire)
	}
	return msg
}

// store gives a new post its timestamp and its place in the conversation.
func (s *Server) store(p *post) {
	p.TS = s.newTS()
	s.byTS[p.TS] = p
	if p.OnlyFor == "" {
		s.history[p.Channel] = append(s.history[p.Channel], p)
	}
}

// publish posts a message from the bot. body is m.Raw decoded, and has been checked.
func (s *Server) publish(m Message, body object) *post {
	p := &post{Message: m, user: BotUserID, botID: BotID}
	s.store(p)
	s.posts = append(s.posts, p)
	s.show(p, body)
	return p
}

// rewrite replaces what a post of the bot's says, but not who can see it.
func (s *Server) rewrite(p *post, via string, raw json.RawMessage, body object) {
	p.current.outdated = true
	p.Via = via
	p.Raw = raw
	p.editedAt = s.newTS()
	s.show(p, body)
}

func (s *Server) show(p *post, body object) {
	p.Text = body.str("text")
	if meta := body.child("metadata"); eventType.MatchString(meta.str("event_type")) {
		p.metadata = meta
	}

	p.current = &version{Message: p.Message}
	s.versions = append(s.versions, p.current)
	s.dump("message", p.Raw)
	s.notify()
	// A bot receives its own messages in a DM, which is how reply loops start.
	if p.OnlyFor == "" && s.conversations[p.Channel].isDM() {
		s.announce(p)
	}
}
