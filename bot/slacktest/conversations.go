package slacktest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A conversation is a channel, or a DM between the bot and one user.
type conversation struct {
	Channel
	dmUser string   // empty unless it is a DM
	joined []string // guests and outsiders, who are in no channel until they join it
}

// scopeFamily is how the scopes for each type of conversation begin.
var scopeFamily = map[string]string{
	"public_channel":  "channels",
	"private_channel": "groups",
	"im":              "im",
	"mpim":            "mpim",
}

// scope returns the scope for "read" or "history" in this type of conversation.
func (c conversation) scope(access string) string { return scopeFamily[c.kind()] + ":" + access }

func (c conversation) isDM() bool { return c.dmUser != "" }

func (c conversation) kind() string {
	switch {
	case c.isDM():
		return "im"
	case c.GroupDM:
		return "mpim"
	case c.Private:
		return "private_channel"
	}
	return "public_channel"
}

func (c conversation) hidden() bool { return (c.Private || c.GroupDM) && c.BotAbsent }

// label is the name that commands and clicks give the conversation.
func (c conversation) label() string {
	switch {
	case c.isDM():
		return "directmessage"
	case c.Private:
		return "privategroup"
	}
	return c.Name
}

func (c conversation) wire() object {
	if c.isDM() {
		return object{"id": c.ID, "is_im": true, "user": c.dmUser, "is_ext_shared": c.ExtShared}
	}
	return object{
		"id":                    c.ID,
		"name":                  c.Name,
		"is_channel":            true,
		"is_private":            c.Private || c.GroupDM,
		"is_mpim":               c.GroupDM,
		"is_member":             !c.BotAbsent,
		"is_org_shared":         c.OrgShared,
		"is_shared":             c.ExtShared || c.OrgShared,
		"is_ext_shared":         c.ExtShared,
		"is_pending_ext_shared": c.PendingExtShared,
	}
}

// visibleConversation returns a conversation that the bot can see.
func (s *Server) visibleConversation(id string) (conversation, error) {
	c, ok := s.conversations[id]
	if !ok || c.hidden() {
		return conversation{}, refuse("channel_not_found")
	}
	return c, nil
}

// joinedConversation returns a conversation that the bot is in.
func (s *Server) joinedConversation(id string) (conversation, error) {
	c, err := s.visibleConversation(id)
	if err != nil {
		return conversation{}, err
	}
	if c.BotAbsent {
		return conversation{}, refuse("not_in_channel")
	}
	return c, nil
}

func (s *Server) conversationsInfo(args object) (object, error) {
	c, err := s.visibleConversation(args.str("channel"))
	if err != nil {
		return nil, err
	}
	if err := s.requireScope(c.scope("read")); err != nil {
		return nil, err
	}

	channel := c.wire()
	if args.flag("include_num_members") {
		channel["num_members"] = len(s.membersOf(c))
	}
	return object{"channel": channel}, nil
}

func (s *Server) conversationsList(args object) (object, error) {
	kinds := strings.Split(cmp.Or(args.str("types"), "public_channel"), ",")
	for _, kind := range kinds {
		family, ok := scopeFamily[kind]
		if !ok {
			return nil, refuse("invalid_types")
		}
		if err := s.requireScope(family + ":read"); err != nil {
			return nil, err
		}
	}

	var found []conversation
	for _, c := range s.conversations {
		if !c.hidden() && slices.Contains(kinds, c.kind()) {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b conversation) int { return cmp.Compare(a.ID, b.ID) })
	return page(args, "channels", found, conversation.wire)
}

func (s *Server) conversationsOpen(args object) (object, error) {
	dm := s.conversations[args.str("channel")]
	id := cmp.Or(args.str("users"), dm.dmUser)
	u, ok := s.users[id]
	switch {
	case !ok:
		return nil, refuse("user_not_found")
	case u.Deleted:
		return nil, refuse("user_disabled")
	case u.Bot:
		return nil, refuse("cannot_dm_bot")
	}
	return object{"channel": s.dm(u.ID).wire()}, nil
}

// conversationsHistory lists messages outside threads, newest first.
func (s *Server) conversationsHistory(args object) (object, error) {
	posts, err := s.read(args, func(p *post) bool { return p.ThreadTS == "" && inRange(args, p.TS) })
	if err != nil {
		return nil, err
	}
	slices.Reverse(posts)
	return pageOfPosts(args, posts)
}

// conversationsReplies lists a thread, oldest first. Its parent is always there.
func (s *Server) conversationsReplies(args object) (object, error) {
	ts := args.str("ts")
	inThread := func(p *post) bool { return p.TS == ts || (ts != "" && p.ThreadTS == ts) }
	posts, err := s.read(args, inThread)
	if err != nil {
		return nil, err
	}
	if len(posts) == 0 {
		return nil, refuse("thread_not_found")
	}
	posts = slices.DeleteFunc(posts, func(p *post) bool { return p.TS != ts && !inRange(args, p.TS) })
	return pageOfPosts(args, posts)
}

// read returns the messages to keep from the conversation that args name.
func (s *Server) read(args object, keep func(*post) bool) ([]*post, error) {
	c, err := s.joinedConversation(args.str("channel"))
	if err != nil {
		return nil, err
	}
	if err := s.requireScope(c.scope("history")); err != nil {
		return nil, err
	}

	var posts []*post
	for _, p := range s.history[c.ID] {
		if !p.deleted && keep(p) {
			posts = append(posts, p)
		}
	}
	return posts, nil
}

func inRange(args object, ts string) bool {
	at, err := strconv.ParseFloat(ts, 64)
	if err != nil {
		return false
	}
	oldest := args.number("oldest")
	latest := args.number("latest")
	if at == oldest || at == latest {
		return args.flag("inclusive")
	}
	return at > oldest && (latest == 0 || at < latest)
}

func pageOfPosts(args object, posts []*post) (object, error) {
	return page(args, "messages", posts, func(p *post) object {
		msg := p.wire()
		if p.metadata != nil && !args.flag("include_all_metadata") {
			msg["metadata"] = object{"event_type": p.metadata["event_type"]}
		}
		return msg
	})
}
