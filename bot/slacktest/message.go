package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// A Message is something that the bot said, as it stood at one moment.
type Message struct {
	Channel  string
	TS       string
	ThreadTS string
	OnlyFor  string          // the one user who sees it, if it is ephemeral
	Via      string          // "ack", "response_url" or the method that last wrote it
	Text     string          // the fallback text, as sent
	Raw      json.RawMessage // the payload or the call's arguments, without the token
	Files    []File
}

// Content returns what a reader sees: a line for each block, with the labels of
// its controls, or the text if there are no blocks. Entities are decoded and
// markup is kept.
func (m Message) Content() string {
	doc := document(m.Raw)
	if lines := blockLines(doc); len(lines) > 0 {
		return strings.Join(lines, "\n")
	}
	return entities.Replace(cmp.Or(m.Text, doc.str("markdown_text")))
}

var liveToken = regexp.MustCompile(`<(?:[!@#]|[a-zA-Z][a-zA-Z0-9+.-]*:)[^<>]*>`)

// Live returns the tokens that Slack turns into mentions, links and dates, such
// as <!here>, <@U1> and <https://example.com|label>: first those of the
// fallback text, then those of the blocks.
func (m Message) Live() []string {
	doc := document(m.Raw)
	live := liveToken.FindAllString(cmp.Or(m.Text, doc.str("markdown_text")), -1)
	doc.walk(func(n node) bool {
		if kind := n.str("type"); kind == "mrkdwn" || kind == "markdown" {
			live = append(live, liveToken.FindAllString(n.str("text"), -1)...)
		}
		return n.key != "metadata"
	})
	return live
}

// String describes the message for a test's failure output.
func (m Message) String() string {
	return fmt.Sprintf("[message in %s via %s, thread %q, only for %q]\n%s",
		m.Channel, m.Via, m.ThreadTS, m.OnlyFor, m.Content())
}

// Messages returns what the bot has posted, in order, as it stands after
// updates and deletions.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var messages []Message
	for _, p := range s.posts {
		if !p.deleted {
			messages = append(messages, p.Message)
		}
	}
	return messages
}

// WaitMessage waits until one of [Server.Messages] matches, and returns it.
// Each call starts from the first message, so a long loop should use Next.
func (s *Server) WaitMessage(match func(Message) bool) Message {
	s.tb.Helper()
	return s.scan("a matching message", s.firstCurrent, func(_ int, m Message) bool { return match(m) })
}

// Next waits for the first matching message that it has not returned before.
// Each version of an updated message counts as one, and is offered even after
// it has been replaced, so the result does not depend on when the test looks.
func (s *Server) Next(match func(Message) bool) Message {
	s.tb.Helper()
	return s.scan("a new matching message", s.firstUnread, func(i int, m Message) bool {
		if !match(m) {
			return false
		}
		return s.markRead(i)
	})
}

// scan passes each version to accept, once and without the lock, until accept returns true.
// seek returns the first index to look at, at or after the given one.
func (s *Server) scan(awaited string, seek func(int) int, accept func(int, Message) bool) Message {
	s.tb.Helper()
	var accepted Message
	next := 0
	found := s.wait(func() bool {
		for {
			i, m, ok := s.seekVersion(seek, next)
			if !ok {
				next = i
				return false
			}
			if accept(i, m) {
				accepted = m
				return true
			}
			next = i + 1
		}
	})
	if !found {
		s.failWait(awaited)
	}
	return accepted
}

// seekVersion returns the index that seek finds, and its version. It reports false if the index is past the last one.
func (s *Server) seekVersion(seek func(int) int, from int) (int, Message, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := seek(from)
	if i == len(s.versions) {
		return i, Message{}, false
	}
	return i, s.versions[i].Message, true
}

func (s *Server) firstCurrent(i int) int {
	for i < len(s.versions) && s.versions[i].outdated {
		i++
	}
	return i
}

// firstUnread remembers how many versions it has skipped, which keeps a loop of
// Next calls linear.
func (s *Server) firstUnread(from int) int {
	i := from
	for i < len(s.versions) && s.versions[i].skip > 0 {
		i += s.versions[i].skip
	}
	if i > from {
		s.versions[from].skip = i - from
	}
	return i
}

// markRead marks a version as returned by Next. It reports false if another call has already done so.
func (s *Server) markRead(i int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.versions[i].skip > 0 {
		return false
	}
	s.versions[i].skip = 1
	return true
}
