package slacktest

import "strings"

// destination returns the conversation for a conversation id, a user id or a #name.
func (s *Server) destination(to string) (conversation, error) {
	if u, ok := s.users[to]; ok && !u.Deleted {
		return s.dm(to), nil
	}
	if name := strings.TrimPrefix(to, "#"); name != "" && s.conversations[to].ID == "" {
		for _, c := range s.conversations {
			if c.Name == name {
				return s.joinedConversation(c.ID)
			}
		}
	}
	return s.joinedConversation(to)
}

func (s *Server) chatPostMessage(args object) (object, error) {
	const via = "chat.postMessage"
	if err := s.record(via, checkPost(args)); err != nil {
		return nil, err
	}
	c, err := s.destination(args.str("channel"))
	if err != nil {
		return nil, err
	}
	m := Message{Channel: c.ID, ThreadTS: args.str("thread_ts"), Via: via, Raw: encode(args)}
	p := s.publish(m, args)
	return object{"channel": c.ID, "ts": p.TS, "message": p.wire()}, nil
}

func (s *Server) chatPostEphemeral(args object) (object, error) {
	const via = "chat.postEphemeral"
	if err := s.record(via, checkMessage(args)); err != nil {
		return nil, err
	}

	c, err := s.destination(args.str("channel"))
	if err != nil {
		return nil, err
	}

	user := args.str("user")
	isOthersDM := c.isDM() && c.dmUser != user
	if user == "" || s.users[user].Deleted || isOthersDM {
		return nil, refuse("user_not_in_channel")
	}

	m := Message{Channel: c.ID, ThreadTS: args.str("thread_ts"), OnlyFor: user, Via: via, Raw: encode(args)}
	p := s.publish(m, args)
	return object{"message_ts": p.TS}, nil
}

func (s *Server) chatUpdate(args object) (object, error) {
	const via = "chat.update"
	if err := s.record(via, checkMessage(args)); err != nil {
		return nil, err
	}
	if size(args["text"]) > maxFallback {
		return nil, refuse("msg_too_long")
	}

	c, err := s.joinedConversation(args.str("channel"))
	if err != nil {
		return nil, err
	}

	p := s.byTS[args.str("ts")]
	switch {
	case p == nil || p.deleted || p.Channel != c.ID || p.OnlyFor != "":
		return nil, refuse("message_not_found")
	case p.current == nil:
		return nil, refuse("cant_update_message")
	}
	s.rewrite(p, via, encode(args), args)
	return object{"channel": c.ID, "ts": p.TS, "text": p.Text, "message": p.wire()}, nil
}
