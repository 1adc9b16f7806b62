package bot

import (
	"context"
	"slices"
	"sync"
	"time"

	"prodsec/agent"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// askAgent gives a question to the agent. It returns the part of the answer that has not been sent early.
func (b *Bot) askAgent(ctx context.Context, job store.Job[question]) (reply, error) {
	q := job.Payload
	mentioned, err := b.mentionedMembers(ctx, q)
	if err != nil {
		return reply{}, err
	}

	early := &earlySender{bot: b, job: job}
	hideWorking := func() {}
	answer := b.Agent.Ask(ctx, agent.Question{
		Text:         q.Text,
		Conversation: q.Reply.conversation(),
		ID:           job.ID,
		Mentioned:    mentioned,
		Thinking: func() {
			hideWorking = b.showWorking(ctx, q)
			early.modelAsked = true
		},
		Called: func(call tools.Call) { early.add(ctx, call) },
	})
	hideWorking()
	alreadySent := early.stop()

	agentFailed := answer.Failure != nil && answer.Failure.Cause == agent.Broken
	if agentFailed || slices.ContainsFunc(answer.Calls, b.shouldRetry) {
		return reply{}, errToolFailed
	}

	cards := agent.Cards(b.layout, answer, alreadySent)
	if answer.Restricted() {
		return privateReply(cards...), nil
	}
	if q.isCommand() {
		addShareButton(cards, answer.Calls)
	}
	return publicReply(cards...), nil
}

// mentionedMembers looks up the people that a question mentions, since a product may know its owner only by address.
// It leaves out anyone but a full member, whose address alone can be trusted.
func (b *Bot) mentionedMembers(ctx context.Context, q question) ([]rules.Person, error) {
	var members []rules.Person
	for _, id := range q.Mentions {
		person, isMember, err := b.directory.person(ctx, id)
		if err != nil {
			return nil, err
		}
		if isMember {
			members = append(members, person)
		}
	}
	return members, nil
}

// earlyDelay is how long a card waits for the rest of its answer. If the model is faster, the answer is one message.
const earlyDelay = 300 * time.Millisecond

// An earlySender sends an answer's cards while the model is still working.
type earlySender struct {
	bot        *Bot
	job        store.Job[question]
	modelAsked bool

	mu        sync.Mutex
	calls     []tools.Call
	next      int // the index after the last call whose card was sent
	cardsSent int
	stopped   bool
}

// postID names a call's card, so that a second try at the question can see that it was sent.
func (s *earlySender) postID(call tools.Call) string {
	return fingerprint(s.job.ID, call.Tool, string(call.Arguments))
}

func (s *earlySender) add(ctx context.Context, call tools.Call) {
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()

	sentByEarlierTry := s.job.Try > 1 && posts.Has(ctx, s.bot.DB, s.postID(call))
	switch {
	case sentByEarlierTry:
		s.flush(ctx) // the outbox drops the repeat, and the final reply leaves the card out
	case s.modelAsked && call.Refusal == nil:
		time.AfterFunc(earlyDelay, func() { s.flush(ctx) })
	}
}

// flush sends the cards that are waiting. If it fails, they go with the final reply.
func (s *earlySender) flush(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return
	}

	// After one restricted result, the model's later calls could reveal it, so their cards are private too.
	to := s.job.Payload.Reply
	answerSoFar := agent.Answer{Calls: s.calls}
	if answerSoFar.Restricted() {
		to = to.privately()
	}

	for i := s.next; i < len(s.calls) && s.cardsSent < agent.MaxCards; i++ {
		call := s.calls[i]
		if call.Refusal != nil {
			continue
		}
		if err := s.bot.outbox.send(ctx, s.postID(call), to, call.Card(s.bot.layout)); err != nil {
			return
		}
		s.next = i + 1
		s.cardsSent++
	}
}

// stop ends the sending. It returns how many of the first calls need no card in the final reply.
func (s *earlySender) stop() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	return s.next
}
