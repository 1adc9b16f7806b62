package slacktest

import (
	"encoding/json"
	"slices"
)

// agentPane holds the status and the prompts that the bot shows outside its messages.
type agentPane struct {
	working []string // the timestamps of the messages and threads that it is working on
	prompts []string
}

// Working returns the timestamps of the messages that have the bot's reaction,
// and of the threads whose status is processing.
func (s *Server) Working() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.pane.working)
}

// Prompts returns the messages of the prompts that were last suggested.
func (s *Server) Prompts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pane.prompts
}

// OpenMessages opens the bot's Messages tab, which is also its agent pane.
func (s *Server) OpenMessages(user string) *Envelope {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sendEvent(noScope, s.tabOpened(user, "messages"))
}

func (s *Server) setWorking(channel, ts string, working bool) (object, error) {
	if _, err := s.joinedConversation(channel); err != nil {
		return nil, err
	}

	s.pane.working = slices.DeleteFunc(s.pane.working, func(other string) bool { return other == ts })
	if working {
		s.pane.working = append(s.pane.working, ts)
	}
	return object{}, nil
}

func (s *Server) reactionsAdd(args object) (object, error) {
	return s.setWorking(args.str("channel"), args.str("timestamp"), true)
}

func (s *Server) reactionsRemove(args object) (object, error) {
	return s.setWorking(args.str("channel"), args.str("timestamp"), false)
}

func (s *Server) setStatus(args object) (object, error) {
	thread := args.str("thread_ts")
	status := args.str("status")
	isKnown := slices.Contains([]string{"processing", "active", "suspended", "closed"}, status)
	if thread == "" || !isKnown {
		return nil, refuse("invalid_arguments")
	}
	return s.setWorking(args.str("channel_id"), thread, status == "processing")
}

func (s *Server) setSuggestedPrompts(args object) (object, error) {
	var prompts []struct{ Title, Message string }
	err := json.Unmarshal([]byte(args.str("prompts")), &prompts)
	if err != nil || len(prompts) > 4 {
		s.violate("assistant.threads.setSuggestedPrompts: takes a list of at most four prompts")
		return nil, refuse("invalid_arguments")
	}
	s.pane.prompts = nil
	for _, p := range prompts {
		s.pane.prompts = append(s.pane.prompts, p.Message)
	}
	return object{}, nil
}
