package bot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// An address says where a reply goes, and who may read it.
type address struct {
	// Channel is an id or a #name. Empty means a direct message to Asker.
	Channel  string `json:"channel,omitempty"`
	ThreadTS string `json:"thread_ts,omitempty"`
	// NewThread means that the thread has no reply yet. An ephemeral message cannot start one.
	NewThread bool `json:"new_thread,omitempty"`
	// ResponseURL, from a command or click, also works where the bot is not a member.
	ResponseURL string `json:"response_url,omitempty"`
	// Replace puts the reply in place of the message that was clicked.
	Replace bool `json:"replace,omitempty"`
	// Asker is who the reply is for, if anyone.
	Asker string `json:"asker,omitempty"`
	// Direct means that Channel is the bot's direct message with Asker.
	Direct bool `json:"direct,omitempty"`
	// Private means for Asker alone.
	Private bool `json:"private,omitempty"`
	// Single holds the post to one message, as befits what nobody asked for.
	Single bool `json:"single,omitempty"`
}

func (a address) privately() address {
	a.Private = true
	return a
}

// conversation is where follow-ups look: the thread or, outside one, the asker's own exchange in the channel.
func (a address) conversation() string {
	return "slack:" + a.Channel + ":" + cmp.Or(a.ThreadTS, a.Asker)
}

// findable reports whether a message sent to a can be looked for afterwards.
func (a address) findable() bool { return a.Direct || !a.Private && a.ResponseURL == "" }

// usesResponseURL is false for a new private message in a thread. Slack threads only a public reply to a response URL.
func (a address) usesResponseURL() bool {
	privateInThread := a.Private && a.ThreadTS != "" && !a.Replace
	return a.ResponseURL != "" && !privateInThread
}

// A post is cards on their way to Slack.
type post struct {
	To    address     `json:"to"`
	Cards []card.Card `json:"cards"`
	// Queued is by the real clock, since it is compared with Slack's.
	Queued time.Time `json:"queued"`
	// Baseline, on a digest, is remembered once it has arrived.
	Baseline *store.Baseline `json:"baseline,omitempty"`
}

// AskedBy implements [store.Asked].
func (p post) AskedBy() string { return p.To.Asker }

const (
	posts = store.Queue[post]("post")
	// maxPostAge keeps a long outage from ending in a flood. It is under a day, so
	// that two daily digests never arrive together.
	maxPostAge = 20 * time.Hour
)

// An outbox delivers posts.
type outbox struct {
	db        *store.DB
	api       *slack.Client
	raw       rawClient
	self      *slack.AuthTestResponse
	directory *directory
	log       *slog.Logger
}

// fingerprint makes a short id that gives away nothing of its parts.
func fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// send queues cards. A second post with the same id is dropped.
func (o *outbox) send(ctx context.Context, id string, to address, cards ...card.Card) error {
	_, err := posts.Put(ctx, o.db, id, post{To: to, Cards: cards, Queued: time.Now()})
	return err
}

func (o *outbox) deliver(ctx context.Context, job store.Job[post]) error {
	p := job.Payload
	if time.Since(p.Queued) > maxPostAge {
		return fmt.Errorf("%w: it is out of date", store.ErrPermanent)
	}
	// A post that goes private becomes a job of its own, so that no later try can also post it for all.
	asPrivate := job.ID + ":private"
	if job.Try > 1 && posts.Has(ctx, o.db, asPrivate) {
		return nil
	}
	to, err := o.route(ctx, p.To, job.Try)
	if err == nil && to.Private && !p.To.Private {
		return o.send(ctx, asPrivate, to, p.Cards...)
	}
	if err == nil {
		err = o.postParts(ctx, job, to)
	}
	switch {
	case err != nil:
		return o.salvage(ctx, job, to, err)
	case p.Baseline != nil:
		return o.db.Write(ctx, func(tx *store.Tx) error {
			if err := tx.ResumeDigest(to.Channel); err != nil {
				return err
			}
			return tx.SetBaseline(*p.Baseline)
		})
	default:
		return nil
	}
}

// salvage decides what becomes of a post that has failed.
func (o *outbox) salvage(ctx context.Context, job store.Job[post], to address, err error) error {
	switch p := job.Payload; {
	case errors.Is(err, errInDoubt) && to.Asker != "" && !to.Direct:
		return o.send(ctx, job.ID+":doubt", address{Asker: to.Asker}, card.Notice(card.Warning,
			"Slack did not confirm that my last reply to you arrived. If you did not see it, please ask again, or look at my Home tab."))
	case errors.Is(err, errInDoubt):
		return fmt.Errorf("%w: %w", store.ErrPermanent, err)
	case p.Baseline != nil && isExposed(err):
		return o.stopDigest(ctx, to.Channel, err)
	case !refused(err) && !isExposed(err):
		return orLater(err)
	case to.Asker != "" && !to.Direct:
		// A direct message is never a wider audience.
		o.log.Warn("reply refused, so sent as a direct message", "channel", to.Channel, "error", err)
		return o.send(ctx, job.ID+":direct", address{Asker: to.Asker}, p.Cards...)
	case errorCode(err) == "not_in_channel" || errorCode(err) == "channel_not_found":
		return fmt.Errorf("%w: %w; invite the bot to %s", store.ErrPermanent, err, p.To.Channel)
	default:
		return fmt.Errorf("%w: %w", store.ErrPermanent, err)
	}
}

// route settles the audience at the last moment. Nothing is posted for a whole
// channel unless Slack confirms that no guest and no other organisation can read it.
func (o *outbox) route(ctx context.Context, to address, try int) (_ address, err error) {
	if to.Channel == "" && to.ResponseURL == "" {
		to.Direct = true
		opened, _, _, err := o.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{to.Asker}})
		if err == nil {
			to.Channel = opened.ID
		}
		return to, err
	}
	if to.Direct || to.Private {
		return to, nil
	}
	if to.Channel, err = o.directory.channelID(ctx, to.Channel); err != nil {
		return to, err
	}
	channel, err := o.directory.checkInternal(ctx, to.Channel)
	if to.Asker == "" && isExposed(err) && !channel.IsMember { // its readers are not what stops the post
		return to, slack.SlackErrorResponse{Err: "not_in_channel"}
	}
	if err != nil && to.Asker != "" && goesPrivate(err, try) {
		return to.privately(), nil
	}
	return to, err
}

// goesPrivate reports whether a reply whose channel failed the check goes to the asker alone, and does not wait for another try.
func goesPrivate(err error, try int) bool {
	if isExposed(err) || refused(err) {
		return true
	}
	_, passing := retryAfter(err)
	// After a first try, going private could repeat or lose the reply, so doubt means another try.
	return try == 1 && (!passing || errors.Is(err, errStillListing))
}

var errInDoubt = errors.New("an earlier try may have arrived, and cannot be looked for")

func (o *outbox) postParts(ctx context.Context, job store.Job[post], to address) error {
	parts := blockkit.Messages(job.Payload.Cards...)
	if to.Single {
		parts = []blockkit.Message{blockkit.Single(job.Payload.Cards...)}
	}
	var landed map[string]bool
	if job.Try > 1 {
		if !to.findable() {
			return errInDoubt
		}
		var err error
		if landed, err = o.findMarks(ctx, to, job.Payload.Queued); refused(err) {
			return fmt.Errorf("%w: %w", errInDoubt, err)
		} else if err != nil {
			return fmt.Errorf("look for an earlier try: %w", err)
		}
	}
	for i, part := range parts {
		mark := fingerprint(job.ID, fmt.Sprint(i))
		for !landed[mark] {
			err := o.postPart(ctx, to, part, mark)
			if err == nil {
				break
			}
			// Once a part is out, putting the job off would repeat it.
			if wait, passing := retryAfter(err); i == 0 || !passing || tools.Sleep(ctx, wait) != nil {
				return err
			}
		}
		to.Replace = false
	}
	return nil
}
