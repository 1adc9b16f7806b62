package slacktest

import (
	"cmp"
	"time"
)

// An Option varies a message sent by [Server.Mention] or [Server.DirectMessage].
type Option func(*post)

// InThread makes the message a reply to the one with timestamp ts.
func InThread(ts string) Option { return func(p *post) { p.ThreadTS = ts } }

// WithFiles attaches files that [Server.AddFile] returned. In a conversation
// shared with another organisation, the event has only stubs of them.
func WithFiles(files ...File) Option { return func(p *post) { p.Files = files } }

// Edited makes the message a new text for the one with timestamp ts. A mention
// is then announced again under a new event id; a DM as message_changed.
func Edited(ts string) Option { return func(p *post) { p.TS = ts } }

// FromBot makes another app's bot the author of the message.
func FromBot() Option {
	return func(p *post) {
		p.user = OtherBotUserID
		p.botID = otherBotID
	}
}

// ThroughApp marks the message as one that another app has sent with the user's own token.
func ThroughApp() Option { return func(p *post) { p.botID = otherBotID } }

// Mention says "@bot text" in a channel. The text is sent as it is, so it can
// hold Slack's tokens and entities.
func (s *Server) Mention(user, channel, text string, opts ...Option) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.say(user, channel, "<@"+BotUserID+"> "+text, opts)
}

// DirectMessage says text to the bot in the user's DM.
func (s *Server) DirectMessage(user, text string, opts ...Option) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.say(user, s.dm(user).ID, text, opts)
}

// OpenHome opens the bot's Home tab.
func (s *Server) OpenHome(user string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	event := s.tabOpened(user, "home")
	if home := s.homes[user]; home != nil {
		event["view"] = home.wire()
	}
	return s.sendEvent(noScope, event)
}

// tabOpened returns the event for a user who opens one of the bot's tabs.
func (s *Server) tabOpened(user, tab string) object {
	return object{"type": "app_home_opened", "user": user, "channel": s.dm(user).ID, "tab": tab}
}

func (s *Server) say(user, channel, text string, opts []Option) *Envelope {
	p := &post{Message: Message{Channel: channel, Text: text}, user: user}
	for _, opt := range opts {
		opt(p)
	}
	if p.user == OtherBotUserID {
		s.users[p.user] = User{ID: p.user, Name: "other bot", Bot: true, TeamID: TeamID}
	}
	if p.TS == "" {
		s.store(p)
		return s.announce(p)
	}

	p.editedAt = s.newTS()
	if old := s.byTS[p.TS]; old != nil && old.current == nil {
		old.Text = p.Text
		old.editedAt = p.editedAt
		p = old
	}
	return s.announce(p)
}

// announce tells the bot of a new or edited message: as a message event in a
// DM, and as a mention anywhere else.
func (s *Server) announce(p *post) *Envelope {
	c := s.conversations[p.Channel]
	event := p.wire()
	team := s.teamOf(p.user)
	event["team"] = team
	event["user_team"] = team
	event["source_team"] = team
	if c.ExtShared && len(p.Files) > 0 {
		event["files"] = wireEach(p.Files, File.stub)
	}

	scope := "app_mentions:read"
	if c.isDM() {
		scope = "im:history"
		event = dmEvent(p, event)
	} else {
		event["type"] = "app_mention"
	}

	event["channel"] = p.Channel
	event["event_ts"] = cmp.Or(p.editedAt, p.TS)

	e := s.newEvent(event, c.ExtShared)
	e.TS = p.TS
	e.scope = scope
	s.deliver(e)
	return e
}

// dmEvent turns a post's wire form into the event that Slack sends for it in a DM.
func dmEvent(p *post, message object) object {
	if p.editedAt != "" {
		return object{
			"type":         "message",
			"subtype":      "message_changed",
			"channel_type": "im",
			"hidden":       true,
			"ts":           p.editedAt,
			"message":      message,
		}
	}

	message["channel_type"] = "im"
	if len(p.Files) > 0 {
		message["subtype"] = "file_share"
	}
	return message
}

func (s *Server) newEvent(event object, extShared bool) *Envelope {
	e := s.newEnvelope(eventsAPI, encode(object{
		"type":                  "event_callback",
		"team_id":               TeamID,
		"api_app_id":            appID,
		"event_id":              s.newID("Ev"),
		"event_time":            time.Now().Unix(),
		"event":                 event,
		"authorizations":        []object{{"team_id": TeamID, "user_id": BotUserID, "is_bot": true}},
		"is_ext_shared_channel": extShared,
	}))
	e.event = event.str("type")
	if e.event == "message" {
		e.event += "." + event.str("channel_type")
	}
	return e
}

// noScope is the scope of an event that needs none.
const noScope = ""

// sendEvent sends an event, if the bot has the scope that it needs.
func (s *Server) sendEvent(scope string, event object) *Envelope {
	event["event_ts"] = s.newTS()
	e := s.newEvent(event, false)
	e.scope = scope
	s.deliver(e)
	return e
}
