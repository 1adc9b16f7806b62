package bot

import (
	"context"

	"github.com/slack-go/slack"
)

// The features of Slack's agent pane. A workspace may refuse either of them.
const (
	featureStatus  = "status"
	featurePrompts = "prompts"
)

// suggestedPrompts all work with the model off.
var suggestedPrompts = []string{
	"What is in my queue?",
	"What is blocked?",
	"Which products are there?",
	"Show the portfolio summary",
}

func (b *Bot) suggestPrompts(ctx context.Context, channel string) {
	if b.unsupported.has(featurePrompts) {
		return
	}
	suggestions := slack.AssistantThreadsSetSuggestedPromptsParameters{ChannelID: channel}
	for _, prompt := range suggestedPrompts {
		suggestions.AddPrompt(prompt, prompt)
	}
	if err := b.api.SetAssistantThreadsSuggestedPromptsContext(ctx, suggestions); slackRefused(err) {
		b.unsupported.add(featurePrompts)
	}
}

// showWorking shows that the bot is working on a question, and returns the function that hides that again.
// It uses the agent pane's status if the workspace has it, and a reaction otherwise. The answer needs neither, so
// their errors are ignored.
func (b *Bot) showWorking(ctx context.Context, q question) (hide func()) {
	if q.TS == "" {
		return func() {} // a command's acknowledgement has said it already
	}
	ctx = context.WithoutCancel(ctx) // the sign must be removed even if the bot is stopping

	// A status belongs to a thread, and a direct message outside a thread is answered outside one.
	inDirectThread := q.Reply.Direct && q.Reply.ThreadTS != ""
	if inDirectThread && !b.unsupported.has(featureStatus) {
		err := b.setStatus(ctx, q.Reply, "processing")
		if err == nil {
			return func() { _ = b.setStatus(ctx, q.Reply, "active") }
		}
		if slackRefused(err) {
			b.unsupported.add(featureStatus)
		}
	}

	changeReaction(ctx, q, b.api.AddReactionContext)
	return func() { changeReaction(ctx, q, b.api.RemoveReactionContext) }
}

func (b *Bot) setStatus(ctx context.Context, thread address, status string) error {
	ctx, cancel := context.WithTimeout(ctx, ackBudget)
	defer cancel()
	_, err := b.api.SetAgentSessionStatusContext(ctx, slack.AgentSessionSetStatusParameters{
		ChannelID: thread.Channel,
		ThreadTS:  thread.ThreadTS,
		Status:    status,
	})
	return err
}

func changeReaction(ctx context.Context, q question, addOrRemove func(context.Context, string, slack.ItemRef) error) {
	ctx, cancel := context.WithTimeout(ctx, ackBudget)
	defer cancel()
	_ = addOrRemove(ctx, "eyes", slack.NewRefToMessage(q.Reply.Channel, q.TS))
}
