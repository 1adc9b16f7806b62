package bot

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"prodsec/agent"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// headStart is how long a card waits for the rest of its answer. A model that is quicker than this costs no second message.
const headStart = 300 * time.Millisecond

// converse puts a question to the agent, and returns the part of the answer that has not gone ahead.
func (b *Bot) converse(ctx context.Context, job store.Job[question]) (cards []card.Card, private bool, err error) {
	q := job.Payload
	early := &vanguard{bot: b, job: job}
	done := func() {}
	answer := b.Agent.Ask(ctx, agent.Question{
		Text: q.Text, Conversation: q.Reply.conversation(), ID: job.ID,
		Thinking: func() { done, early.active = b.showWorking(ctx, q), true },
		Called:   func(call tools.Call) { early.add(ctx, call) },
	})
	done()
	cards = agent.Cards(b.layout, answer, early.stop())
	if answer.Trouble != nil && answer.Trouble.Cause == agent.Broken || slices.ContainsFunc(answer.Calls, b.hasFailed) {
		return nil, false, errOurFault
	}
	return withShare(q.Reply.ResponseURL != "" && !answer.Restricted(), cards, agent.Shown(answer.Calls)...), answer.Restricted(), nil
}

// A vanguard sends an answer's cards ahead while the model is still at work.
type vanguard struct {
	bot    *Bot
	job    store.Job[question]
	active bool

	mu           sync.Mutex
	calls        []tools.Call
	sent, posted int // calls dealt with, and cards among them
	stopped      bool
}

// postID names a call's card, so that a second try at the question knows it has gone.
func (v *vanguard) postID(call tools.Call) string {
	return fingerprint(v.job.ID, call.Tool, string(call.Arguments))
}

func (v *vanguard) add(ctx context.Context, call tools.Call) {
	v.mu.Lock()
	v.calls = append(v.calls, call)
	v.mu.Unlock()
	switch {
	case v.job.Try > 1 && posts.Has(ctx, v.bot.DB, v.postID(call)):
		v.flush(ctx)
	case v.active && call.Refusal == nil:
		time.AfterFunc(headStart, func() { v.flush(ctx) })
	}
}

func (v *vanguard) flush(ctx context.Context) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for i := v.sent; i < len(v.calls) && !v.stopped && v.posted < agent.MaxCards; i++ {
		call, to := v.calls[i], v.job.Payload.Reply
		if call.Refusal != nil {
			continue
		}
		// After one restricted result, what the model goes on to ask for could give it away.
		to.Private = to.Private || agent.Answer{Calls: v.calls}.Restricted()
		if v.bot.outbox.send(ctx, v.postID(call), to, call.Card(v.bot.layout)) != nil {
			return
		}
		v.sent, v.posted = i+1, v.posted+1
	}
}

// stop returns how many of the calls need no card any more.
func (v *vanguard) stop() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stopped = true
	return v.sent
}

const workingReaction = "eyes"

// showWorking uses the agent pane's status where the workspace has it, and a reaction otherwise.
// Both are courtesies, so a failure is passed over. It returns the function that takes the sign away.
func (b *Bot) showWorking(ctx context.Context, q question) (done func()) {
	if q.TS == "" {
		return func() {} // a command's acknowledgement has said so
	}
	courteously := func(call func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackBudget)
		defer cancel()
		return call(ctx)
	}
	setStatus := func(status string) error {
		return courteously(func(ctx context.Context) error {
			_, err := b.api.SetAgentSessionStatusContext(ctx, slack.AgentSessionSetStatusParameters{
				ChannelID: q.Reply.Channel, ThreadTS: cmp.Or(q.Reply.ThreadTS, q.TS), Status: status,
			})
			return err
		})
	}
	// A status belongs to a thread, and a direct message outside one is answered outside one.
	if q.Reply.Direct && q.Reply.ThreadTS != "" && !b.lacking.has("status") {
		err := setStatus("processing")
		if err == nil {
			return func() { _ = setStatus("active") }
		}
		if refused(err) {
			b.lacking.swap("status", true)
		}
	}
	message := slack.NewRefToMessage(q.Reply.Channel, q.TS)
	_ = courteously(func(ctx context.Context) error { return b.api.AddReactionContext(ctx, workingReaction, message) })
	return func() {
		_ = courteously(func(ctx context.Context) error { return b.api.RemoveReactionContext(ctx, workingReaction, message) })
	}
}

// suggestPrompts fills the agent pane. All four work with the model off.
func (b *Bot) suggestPrompts(ctx context.Context, channel string) {
	if b.lacking.has("prompts") {
		return
	}
	suggestions := slack.AssistantThreadsSetSuggestedPromptsParameters{ChannelID: channel}
	for _, prompt := range []string{"What is in my queue?", "What is blocked?", "Which products are there?", "Show the portfolio summary"} {
		suggestions.AddPrompt(prompt, prompt)
	}
	if refused(b.api.SetAssistantThreadsSuggestedPromptsContext(ctx, suggestions)) {
		b.lacking.swap("prompts", true)
	}
}
