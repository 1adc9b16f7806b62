package slacktest

import "slices"

// Join puts a user in a channel, and tells the bot if the bot is in it too.
func (s *Server) Join(user, channel string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[channel]
	c.joined = append(c.joined, user)
	s.conversations[channel] = c
	if c.BotAbsent {
		return nil
	}
	return s.sendEvent(c.scope("read"), object{
		"type":         "member_joined_channel",
		"user":         user,
		"channel":      channel,
		"channel_type": "C",
		"team":         s.teamOf(user),
	})
}

// Leave undoes [Server.Join].
func (s *Server) Leave(user, channel string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[channel]
	c.joined = slices.DeleteFunc(c.joined, func(id string) bool { return id == user })
	s.conversations[channel] = c
}

// ChangeUser is [Server.AddUser] with the event that Slack sends for a new or changed account.
func (s *Server) ChangeUser(u User) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind := "team_join"
	before, known := s.users[u.ID]
	if known {
		kind = "user_change"
	}
	if known && !before.Guest && u.Guest { // they stay in their channels
		for id, c := range s.conversations {
			c.joined = append(c.joined, u.ID)
			s.conversations[id] = c
		}
	}
	added := s.addUser(u)
	return s.sendEvent("users:read", object{"type": kind, "user": s.wireUser(added)})
}

// SetGroup creates a user group, or replaces its members and returns the event for that change.
func (s *Server) SetGroup(id string, members ...string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, known := s.groups[id]
	s.groups[id] = append([]string{}, members...)
	if !known {
		return nil
	}
	return s.sendEvent("usergroups:read", object{
		"type":          "subteam_members_changed",
		"subteam_id":    id,
		"team_id":       TeamID,
		"added_users":   without(members, before),
		"removed_users": without(before, members),
	})
}

// DisableGroup empties a user group, as disabling it does.
func (s *Server) DisableGroup(id string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[id] = []string{}
	return s.sendEvent("usergroups:read", object{
		"type":    "subteam_updated",
		"subteam": object{"id": id, "date_delete": 1},
	})
}

func without(all, others []string) []string {
	kept := []string{} // not nil, so that it encodes as a list
	for _, id := range all {
		if !slices.Contains(others, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// membersOf returns the ids of those in a conversation, in order.
func (s *Server) membersOf(c conversation) []string {
	if c.isDM() {
		return []string{BotUserID, c.dmUser}
	}

	ids := slices.Clone(c.joined)
	for _, u := range s.members() {
		isAbsentBot := u.ID == BotUserID && c.BotAbsent
		if !u.Guest && !u.Deleted && !isAbsentBot {
			ids = append(ids, u.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Server) conversationsMembers(args object) (object, error) {
	c, err := s.visibleConversation(args.str("channel"))
	if err != nil {
		return nil, err
	}
	if err := s.requireScope(c.scope("read")); err != nil {
		return nil, err
	}
	return page(args, "members", s.membersOf(c), func(id string) string { return id })
}
