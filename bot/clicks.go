package bot

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"prodsec/bot/blockkit"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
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
		ThreadTS  string `json:"thread_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	// Message is absent if it was ephemeral.
	Message struct {
		ThreadTS string `json:"thread_ts"`
	} `json:"message"`
	View    blockkit.View `json:"view"`
	Actions []struct {
		Value string `json:"value"`
	} `json:"actions"`
}

// surface is where the click happened. An ephemeral card is replaced, so that it does not go stale.
func (i interaction) surface() surface {
	on := surface{To: address{
		ResponseURL: i.ResponseURL, Channel: i.Channel.ID, ThreadTS: i.thread(),
		Asker: i.User.ID, Private: true, Replace: i.Container.Ephemeral,
	}}
	if on.Home = i.View.Type == "home"; !on.Home {
		on.ViewID = i.View.ID
	}
	return on
}

// thread is the one that the clicked message is a reply in. A thread's first message is read in the channel.
func (i interaction) thread() string {
	thread := cmp.Or(i.Container.ThreadTS, i.Message.ThreadTS)
	if thread == i.Container.MessageTS {
		return ""
	}
	return thread
}

func (b *Bot) onInteraction(ctx context.Context, i interaction, ack acker) error {
	if i.Type == "view_submission" {
		return b.onSubmission(ctx, i, ack)
	}
	var (
		intent card.Intent
		ours   bool
	)
	if i.Type == "block_actions" && len(i.Actions) == 1 {
		intent, ours = blockkit.Intent(i.Actions[0].Value)
	}
	if !ours {
		ack(nil)
		return nil
	}
	id := fingerprint(i.TriggerID, i.ResponseURL, i.User.ID, i.Actions[0].Value)
	if intent.Form == "" && b.isErrand(intent) {
		button := fingerprint(i.User.ID, i.View.ID, i.Container.MessageTS, i.Actions[0].Value)
		if err := b.queueClick(ctx, id, button, errand{Intent: intent, On: i.surface(), Once: id}); err != nil {
			return err
		}
		ack(nil)
		return nil
	}
	// The rest change nothing. Each is acknowledged once its outcome is shown or stored, or else when time runs out.
	acknowledge := sync.OnceFunc(func() { ack(nil) })
	defer acknowledge()
	defer time.AfterFunc(ackBudget, acknowledge).Stop()
	switch {
	case b.answered.swap(id, true):
		return nil
	case intent.Form != "":
		acknowledge() // its trigger would not outlive a restart
		return b.openForm(ctx, id, i.TriggerID, i.surface(), intent)
	default:
		return b.onReadClick(ctx, id, i, intent)
	}
}

// queueClick takes a second click on one button within a moment as the same wish, whichever replica it reaches.
func (b *Bot) queueClick(ctx context.Context, id, button string, e errand) error {
	const moment = 2 * time.Second
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		if first, err := tx.IsFirstWithin(button, moment); err != nil || !first {
			return err
		}
		_, err := errands.Add(tx, id, e)
		return err
	})
}

func (b *Bot) isErrand(intent card.Intent) bool {
	if intent.Proposal != "" {
		return true
	}
	spec, _ := b.Gate.Lookup(intent.Calls[0].Tool)
	return spec.Writes() || intent.Download
}

func (b *Bot) onReadClick(ctx context.Context, id string, i interaction, intent card.Intent) (err error) {
	on := i.surface()
	on.To.Replace = on.To.Replace && intent.NextPage
	if on.Home && !intent.NextPage {
		if on.ViewID, err = b.openModal(ctx, i.TriggerID); err != nil {
			return err
		}
	}
	if ctx, err = b.directory.identify(ctx, i.User.ID, afresh); err != nil {
		return b.show(ctx, id, on, b.sorry(err)...)
	}
	caller := tools.CallerFrom(ctx).Within(tools.Read)
	caller.Timeout = callTimeout
	ctx = tools.WithCaller(ctx, caller)
	if on.Home && intent.NextPage {
		return b.publishHome(ctx, intent.Calls[0])
	}
	var calls []tools.Call
	for _, request := range intent.Calls {
		calls = append(calls, b.Gate.Call(ctx, request))
	}
	if !intent.Share || !mayShare(calls) {
		return b.show(ctx, id, on, withShare(i.ResponseURL != "", tools.Cards(b.layout, calls...), calls...)...)
	}
	// Any other failure may pass, and the outbox checks again.
	if _, err := b.directory.checkInternal(ctx, i.Channel.ID); isExposed(err) || refused(err) {
		return b.show(ctx, id, on, b.sorry(b.Gate.Deny(ctx, "share", cannotPost(err)))...)
	}
	// The id is the card's, not the click's, so a double click shares it once.
	on.To.Private, id = false, fingerprint("share", i.Channel.ID, i.Container.MessageTS, i.User.ID, i.Actions[0].Value)
	return b.outbox.send(ctx, id, on.To, sharedBy(tools.CallerFrom(ctx).Label(), tools.Cards(b.layout, calls...))...)
}

func cannotPost(err error) *tools.Refusal {
	if errors.Is(err, errShared) {
		return tools.Refuse(tools.Forbidden, "This channel is shared with another organisation, so nothing is posted in it.")
	}
	if errors.Is(err, errGuest) {
		return tools.Refuse(tools.Forbidden, "This channel has a guest in it, so nothing is posted in it. "+
			"An admin can allow that under allow_guests_in in prodsec.yaml.")
	}
	return tools.Refuse(tools.Forbidden, "I cannot see who reads this conversation, so I will not post in it. In a channel, invite me and try again.")
}
