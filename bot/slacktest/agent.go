package slacktest

import (
	"encoding/json"
	"slices"
)

// agentPane is the signs that the bot shows outside its messages.
type agentPane struct {
	working []string // the timestamps of the messages and threads that it is at work on
	prompts []string
}

// Working returns the timestamps of the messages that have the bot's reaction, and of the threads whose status is processing.
func (s *Server) Working() (timestamps []string) {
	s.locked(func() { timestamps = slices.Clone(s.pane.working) })
	return timestamps
}

// Prompts returns the messages of the prompts that were last suggested.
func (s *Server) Prompts() (prompts []string) {
	s.locked(func() { prompts = s.pane.prompts })
	return prompts
}

// OpenMessages opens the bot's Messages tab, which is also its agent pane.
func (s *Server) OpenMessages(user string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.newEvent(object{"type": "app_home_opened", "user": user, "channel": s.dm(user).ID, "tab": "messages", "event_ts": s.newTS()}, false)
	s.deliver(e)
	return e
}

func (s *Server) mark(channel, ts string, working bool) (object, error) {
	if _, err := s.joined(channel); err != nil {
		return nil, err
	}
	if s.pane.working = slices.DeleteFunc(s.pane.working, func(other string) bool { return other == ts }); working {
		s.pane.working = append(s.pane.working, ts)
	}
	return object{}, nil
}

func (s *Server) reactionsAdd(args object) (object, error) {
	return s.mark(args.str("channel"), args.str("timestamp"), true)
}

func (s *Server) reactionsRemove(args object) (object, error) {
	return s.mark(args.str("channel"), args.str("timestamp"), false)
}

func (s *Server) setStatus(args object) (object, error) {
	if args.str("thread_ts") == "" || !slices.Contains([]string{"processing", "active", "suspended", "closed"}, args.str("status")) {
		return nil, refuse("invalid_arguments")
	}
	return s.mark(args.str("channel_id"), args.str("thread_ts"), args.str("status") == "processing")
}

func (s *Server) setSuggestedPrompts(args object) (object, error) {
	var prompts []struct{ Title, Message string }
	if err := json.Unmarshal([]byte(args.str("prompts")), &prompts); err != nil || len(prompts) > 4 {
		s.violate("assistant.threads.setSuggestedPrompts: takes a list of at most four prompts")
		return nil, refuse("invalid_arguments")
	}
	s.pane.prompts = nil
	for _, p := range prompts {
		s.pane.prompts = append(s.pane.prompts, p.Message)
	}
	return object{}, nil
}
