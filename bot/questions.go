package bot

import (
	"context"
	"slices"

	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A question is something that a person said to the bot. It is stored as a job, so its JSON must not change.
type question struct {
	Text  string       `json:"text"`
	Files []sharedFile `json:"files,omitempty"`
	// Links are the addresses in Text, as Slack marked them. They show where each address ends.
	Links []string `json:"links,omitempty"`
	// Mentions are the ids of the users that Text mentions.
	Mentions []string `json:"mentions,omitempty"`
	// TS is the timestamp of the message. It is empty for a command.
	TS    string  `json:"ts,omitempty"`
	Reply address `json:"reply"`
}

const questions = store.Queue[question]("question")

// AskedBy implements [store.UserPayload].
func (q question) AskedBy() string { return q.Reply.Asker }

func (q question) isCommand() bool { return q.Reply.ResponseURL != "" }

// A reply is the answer to a question.
type reply struct {
	cards []card.Card
	// private means that only the asker may read it.
	private bool
}

func publicReply(cards ...card.Card) reply  { return reply{cards: cards} }
func privateReply(cards ...card.Card) reply { return reply{cards: cards, private: true} }

// queueQuestion stores a question for a worker. If it seems to hold a secret, only a refusal is stored.
func (b *Bot) queueQuestion(ctx context.Context, id string, q question) error {
	hasSecretLink := slices.ContainsFunc(q.Files, func(f sharedFile) bool { return secret.In(f.link()) })
	if holdsSecret(q.Text) || hasSecretLink {
		return b.refuseSecret(ctx, id, q)
	}
	_, err := questions.Put(ctx, b.DB, id, q)
	return err
}

func (b *Bot) refuseSecret(ctx context.Context, id string, q question) error {
	refusal := tools.SecretRefused("")
	if !q.isCommand() {
		refusal.Message += " Slack still has your message, so delete it."
	}
	ctx = tools.WithCaller(ctx, unidentified(q.Reply.Asker))
	denial := b.Gate.Deny(ctx, "ask", refusal)
	return b.outbox.send(ctx, id, q.Reply.privately(), b.errorCard(denial))
}

func (b *Bot) answerQuestion(ctx context.Context, job store.Job[question]) error {
	r, err := b.replyTo(ctx, job)
	switch {
	case isRefusal(err):
		r = privateReply(b.errorCard(err))
	case err != nil:
		return postponeIfTemporary(err)
	}
	// If the bot is stopping, the reply may be incomplete. The job runs again after the restart.
	if err := ctx.Err(); err != nil {
		return err
	}

	if len(r.cards) == 0 {
		return nil
	}
	to := job.Payload.Reply
	if r.private {
		to = to.privately()
	}
	return b.outbox.send(ctx, job.ID, to, r.cards...)
}

// replyTo deals with the few requests that only Slack has, and gives any other to the agent.
func (b *Bot) replyTo(ctx context.Context, job store.Job[question]) (reply, error) {
	q := job.Payload
	ctx, err := b.admit(ctx, q.Reply.Asker, "ask")
	if err != nil {
		return reply{}, err
	}

	conversationID, err := b.conversationAt(ctx, q.Reply)
	if err != nil {
		return reply{}, err
	}
	if conversationID != "" {
		return b.takeReply(ctx, job, conversationID)
	}

	evidenceCards, err := b.takeFiles(ctx, job)
	if err != nil {
		return reply{}, err
	}
	if len(evidenceCards) > 0 {
		return privateReply(evidenceCards...), nil
	}

	if asksForHelp(q.Text) {
		return publicReply(b.helpCard()), nil
	}
	if form, ok := b.Gate.FindFormCommand(q.Text); ok {
		return publicReply(invitationCard(form)), nil
	}
	if assessment, ok := parseBundleRequest(q.Text); ok {
		return b.sendBundle(ctx, assessment)
	}
	if to, ok := parseDigestSwitch(q.Text); ok {
		return b.switchDigest(ctx, job, to)
	}
	if to, ok := parseReportSwitch(q.Text); ok {
		return b.switchReport(ctx, job, to)
	}
	return b.askAgent(ctx, job)
}

// admit returns ctx with the user as its caller, or a refusal if they are not a full member.
// A refusal is audited under the name of the request.
func (b *Bot) admit(ctx context.Context, userID, request string) (context.Context, error) {
	ctx, err := b.directory.identify(ctx, userID, cached)
	if err != nil {
		return ctx, err
	}
	return ctx, b.Gate.Admit(ctx, request)
}
