package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"prodsec/store"
	"prodsec/tools/card"
)

// A post is cards on their way to Slack. It is stored as a job, so its JSON must not change.
type post struct {
	To    address     `json:"to"`
	Cards []card.Card `json:"cards"`
	// Queued is read from the real clock, because it is compared with Slack's.
	Queued time.Time `json:"queued"`
	// Baseline is set for a digest. It is saved once the digest has arrived.
	Baseline *store.Baseline `json:"baseline,omitempty"`
}

const posts = store.Queue[post]("post")

// AskedBy implements [store.UserPayload].
func (p post) AskedBy() string { return p.To.Asker }

// maxPostAge keeps a long outage from ending in a flood. It is under a day, so that two daily digests never arrive
// together.
const maxPostAge = 20 * time.Hour

// An outbox delivers posts. It decides at the last moment who may read each one, and posts it at most once.
type outbox struct {
	db        *store.DB
	api       *slack.Client
	raw       rawClient
	self      *slack.AuthTestResponse
	directory *directory
	log       *slog.Logger
}

// fingerprint makes a short id that reveals nothing of its parts.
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
		return permanent(errors.New("it is out of date"))
	}
	// A post that must become private gets a job of its own, so that no later try can also post it for everyone.
	privateID := job.ID + ":private"
	if job.Try > 1 && posts.Has(ctx, o.db, privateID) {
		return nil
	}

	to, err := o.resolve(ctx, p.To)
	if err != nil {
		return o.handleFailure(ctx, job, p.To, err)
	}
	if to.isForChannel() {
		err := o.checkReaders(ctx, to)
		if err != nil && to.Asker != "" && shouldGoPrivate(err, job.Try) {
			return o.send(ctx, privateID, to.privately(), p.Cards...)
		}
		if err != nil {
			return o.handleFailure(ctx, job, to, err)
		}
	}
	if err := o.postParts(ctx, job, to); err != nil {
		return o.handleFailure(ctx, job, to, err)
	}

	if p.Baseline == nil {
		return nil
	}
	return o.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.ResumeDigest(to.Channel); err != nil {
			return err
		}
		return tx.SetBaseline(*p.Baseline)
	})
}

// resolve fills in the channel's id, if the address has only a person or a #name.
func (o *outbox) resolve(ctx context.Context, to address) (address, error) {
	var err error
	switch {
	case to.isNewDirectMessage():
		to.Direct = true
		to.Channel, err = o.openDirect(ctx, to.Asker)
	case to.isForChannel():
		to.Channel, err = o.directory.channelID(ctx, to.Channel)
	}
	if err != nil {
		return address{}, err
	}
	return to, nil
}

// openDirect returns the id of the bot's direct conversation with a user.
func (o *outbox) openDirect(ctx context.Context, userID string) (string, error) {
	channel, _, _, err := o.api.OpenConversationContext(ctx, &slack.OpenConversationParameters{Users: []string{userID}})
	if err != nil {
		return "", fmt.Errorf("open a direct conversation: %w", err)
	}
	return channel.ID, nil
}

// checkReaders succeeds only if Slack confirms that no guest and no other organisation can read the channel.
func (o *outbox) checkReaders(ctx context.Context, to address) error {
	channel, err := o.directory.checkInternal(ctx, to.Channel)
	if isExposed(err) && to.Asker == "" && !channel.IsMember { // the bot could not post there, whoever reads it
		return slack.SlackErrorResponse{Err: "not_in_channel"}
	}
	return err
}

// shouldGoPrivate is asked when a reply's channel has failed the check. It reports whether the reply goes to the asker
// alone. If not, the reply waits for another try.
func shouldGoPrivate(checkErr error, try int) bool {
	if isExposed(checkErr) || slackRefused(checkErr) {
		return true
	}
	if try > 1 { // an earlier try may have posted, so going private could repeat or lose the reply
		return false
	}
	return !isTemporary(checkErr) || errors.Is(checkErr, errStillListing)
}

const unconfirmedText = "Slack did not confirm that my last reply to you arrived. " +
	"If you did not see it, please ask again, or look at my Home tab."

// handleFailure decides what happens to a post that has failed. Its result is the job's.
func (o *outbox) handleFailure(ctx context.Context, job store.Job[post], to address, err error) error {
	p := job.Payload
	code := errorCode(err)
	switch {
	case errors.Is(err, errInDoubt) && to.canFallBackToDirect():
		return o.send(ctx, job.ID+":doubt", address{Asker: to.Asker}, card.Notice(card.Warning, unconfirmedText))
	case errors.Is(err, errInDoubt):
		return permanent(err)
	case p.Baseline != nil && isExposed(err):
		return o.stopDigest(ctx, to.Channel, err)
	case !slackRefused(err) && !isExposed(err):
		return postponeIfTemporary(err)
	case to.canFallBackToDirect(): // a direct message never has more readers
		o.log.Warn("reply refused, so sent as a direct message", "channel", to.Channel, "error", err)
		return o.send(ctx, job.ID+":direct", address{Asker: to.Asker}, p.Cards...)
	case code == "not_in_channel" || code == "channel_not_found":
		return permanent(fmt.Errorf("%w; invite the bot to %s", err, p.To.Channel))
	default:
		return permanent(err)
	}
}

// permanent marks an error so that the queue does not try the job again.
func permanent(err error) error { return fmt.Errorf("%w: %w", store.ErrPermanent, err) }
