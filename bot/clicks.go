package bot

import (
	"context"
	"errors"

	"prodsec/agent"
	"prodsec/bot/blockkit"
	"prodsec/bot/card"
	"prodsec/tools"
)

type interaction struct {
	Type        string `json:"type"`
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
	User        struct {
		ID string `json:"id"`
	} `json:"user"`
	Channel struct {
		ID string `json:"id"`
	} `json:"channel"`
	Container struct {
		MessageTS string `json:"message_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	Actions []struct {
		Value string `json:"value"`
	} `json:"actions"`
}

func (b *Bot) onInteraction(ctx context.Context, i interaction, ack acker) error {
	ack(nil)
	if i.Type != "block_actions" || len(i.Actions) != 1 {
		return nil
	}
	id := fingerprint(i.TriggerID, i.ResponseURL, i.User.ID, i.Actions[0].Value)
	intent, ours := blockkit.Intent(i.Actions[0].Value)
	if !ours || b.answered.swap(id, true) {
		return nil
	}
	to := address{ResponseURL: i.ResponseURL, Channel: i.Channel.ID, Asker: i.User.ID, Private: true, Replace: intent.Turn && i.Container.Ephemeral}
	ctx, err := b.directory.identify(ctx, i.User.ID, afresh)
	if err != nil {
		return b.outbox.send(ctx, id, to, b.sorry(err)...)
	}
	caller := tools.CallerFrom(ctx)
	var answer agent.Answer
	for _, request := range intent.Calls {
		answer.Calls = append(answer.Calls, b.Agent.Call(tools.WithCaller(ctx, caller.Within(tools.Read)), request))
	}
	if !intent.Share {
		return b.outbox.send(ctx, id, to, b.slashReply(answer, true)...)
	}
	if !card.MayShare(answer.Calls) {
		return b.outbox.send(ctx, id, to, b.layout.Answer(answer)...)
	}
	if err := b.directory.checkInternal(ctx, i.Channel.ID); err != nil {
		return b.outbox.send(ctx, id, to, b.sorry(b.Gate.Deny(ctx, "share", cannotShare(err)))...)
	}
	// The id is the card's, not the click's, so a double click shares it once.
	to.Private, id = false, fingerprint("share", i.Channel.ID, i.Container.MessageTS, i.User.ID, i.Actions[0].Value)
	return b.outbox.send(ctx, id, to, card.SharedBy(caller.Label(), b.layout.Answer(answer))...)
}

func cannotShare(err error) *tools.Refusal {
	if errors.Is(err, errShared) {
		return tools.Refuse(tools.Forbidden, "This channel is shared with another organisation, so nothing is posted in it.")
	}
	return tools.Refuse(tools.Forbidden, "I cannot see who reads this conversation, so I will not post in it. In a channel, invite me and try again.")
}
