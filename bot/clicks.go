package bot

import (
	"cmp"
	"context"
	"sync"
	"time"

	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// An interaction is a click or the submission of a form, as Slack sends it.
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

// A click is an interaction with one of our buttons.
type click struct {
	interaction
	// id is the same in every delivery of one click.
	id string
	// value is the button's value, and intent is the same, decoded.
	value  string
	intent card.Intent
}

func (i interaction) asClick() (click, bool) {
	if i.Type != "block_actions" || len(i.Actions) != 1 {
		return click{}, false
	}
	value := i.Actions[0].Value
	intent, ok := blockkit.Intent(value)
	if !ok {
		return click{}, false
	}
	id := fingerprint(i.TriggerID, i.ResponseURL, i.User.ID, value)
	return click{interaction: i, id: id, value: value, intent: intent}, true
}

// surface returns where the click happened. An ephemeral card is replaced, so that it does not become stale.
func (c click) surface() surface {
	to := address{
		ResponseURL: c.ResponseURL,
		Channel:     c.Channel.ID,
		ThreadTS:    c.thread(),
		Asker:       c.User.ID,
		Private:     true,
		Replace:     c.Container.Ephemeral,
	}
	if c.View.Type == "home" {
		return surface{To: to, Home: true}
	}
	return surface{To: to, ViewID: c.View.ID}
}

// thread returns the thread that the clicked message is a reply in. It returns "" for a thread's first message, which
// people read in the channel.
func (c click) thread() string {
	thread := cmp.Or(c.Container.ThreadTS, c.Message.ThreadTS)
	if thread == c.Container.MessageTS {
		return ""
	}
	return thread
}

func (b *Bot) onInteraction(ctx context.Context, i interaction, ack ackFunc) error {
	if i.Type == "view_submission" {
		return b.onSubmission(ctx, i, ack)
	}
	c, ok := i.asClick()
	if !ok {
		ack(nil)
		return nil
	}
	if !b.needsWriteJob(c.intent) {
		return b.onReadClick(ctx, c, ack)
	}
	if err := b.queueClick(ctx, c); err != nil {
		return err
	}
	ack(nil)
	return nil
}

func (b *Bot) needsWriteJob(intent card.Intent) bool {
	if intent.Form != "" {
		return false // the write comes when the form is submitted
	}
	if intent.Proposal != "" || intent.Download {
		return true
	}
	tool, _ := b.Gate.Lookup(intent.Calls[0].Tool)
	return tool.Writes()
}

// doubleClickTime is the time in which a second click on one button is ignored, whichever replica gets it.
const doubleClickTime = 2 * time.Second

func (b *Bot) queueClick(ctx context.Context, c click) error {
	button := fingerprint(c.User.ID, c.View.ID, c.Container.MessageTS, c.value)
	job := writeJob{Intent: c.intent, On: c.surface(), Once: c.id}
	_, err := writeJobs.PutOnce(ctx, b.DB, button, doubleClickTime, c.id, job)
	return err
}

// onReadClick handles a click that changes nothing. It acknowledges the click once the outcome is shown or stored, or
// else when the time for that runs out.
func (b *Bot) onReadClick(ctx context.Context, c click, ack ackFunc) error {
	ackOnce := sync.OnceFunc(func() { ack(nil) })
	defer ackOnce()
	deadline := time.AfterFunc(ackBudget, ackOnce)
	defer deadline.Stop()

	if isNew := b.handled.add(c.id); !isNew {
		return nil
	}
	if c.intent.Form != "" {
		ackOnce() // there is nothing to store, because the click's trigger would expire before a restart
		return b.openForm(ctx, c.id, c.TriggerID, c.surface(), c.intent)
	}
	return b.showReads(ctx, c)
}

// showReads makes a button's calls and shows their cards. Only a next page replaces the card that was clicked.
func (b *Bot) showReads(ctx context.Context, c click) error {
	on := c.surface()
	if !c.intent.NextPage {
		on.To.Replace = false
	}
	if on.Home && !c.intent.NextPage {
		viewID, err := b.openModal(ctx, c.TriggerID)
		if err != nil {
			return err
		}
		on.ViewID = viewID
	}

	ctx, err := b.directory.identify(ctx, c.User.ID, fresh)
	if err != nil {
		return b.show(ctx, c.id, on, b.errorCard(err))
	}
	ctx = tools.WithCallTimeout(tools.Narrow(ctx, tools.Read))

	if on.Home && c.intent.NextPage {
		return b.publishHome(ctx, c.intent.Calls[0])
	}
	var calls []tools.Call
	for _, request := range c.intent.Calls {
		calls = append(calls, b.Gate.Call(ctx, request))
	}
	if c.intent.Share && mayShare(calls) {
		return b.share(ctx, c, on, calls)
	}

	cards := tools.Cards(b.layout, calls...)
	if c.ResponseURL != "" {
		addShareButton(cards, calls)
	}
	return b.show(ctx, c.id, on, cards...)
}
