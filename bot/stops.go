package bot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"prodsec/store"
	"prodsec/tools/card"
)

const (
	stopReports = store.Queue[[]store.StoppedDigest]("stopped digests")
	// stopsQuiet is how long a stopped digest waits for the others of its slot, so that admins get one message for all.
	stopsQuiet = 3 * time.Second
)

// stopDigest notes why a digest is held back, and returns the error that ends its job.
func (o *outbox) stopDigest(ctx context.Context, channelID string, cause error) error {
	exposure, _ := errors.AsType[exposedError](cause)
	stop := store.StoppedDigest{Channel: channelID, Cause: store.Exposure(exposure)}
	if err := o.db.Write(ctx, func(tx *store.Tx) error { return tx.StopDigest(stop) }); err != nil {
		return err
	}
	return fmt.Errorf("%w: %w", store.ErrPermanent, cause)
}

// gatherStops queues one report of the stopped digests that admins have not heard of.
func (b *Bot) gatherStops(ctx context.Context) error {
	due := false
	err := b.DB.Read(ctx, func(tx *store.Tx) error {
		stops, last, err := tx.UntoldStops()
		due = len(stops) > 0 && tx.Now.Sub(last) >= stopsQuiet
		return err
	})
	if err != nil || !due {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		stops, _, err := tx.UntoldStops() // another replica may have come first
		if err != nil || len(stops) == 0 {
			return err
		}
		if _, err := stopReports.Add(tx, rand.Text(), stops); err != nil {
			return err
		}
		return tx.MarkStopsTold()
	})
}

func (b *Bot) reportStops(ctx context.Context, job store.Job[[]store.StoppedDigest]) error {
	return orLater(b.TellAdmins(ctx, job.ID, stoppedDigestsCard(job.Payload)))
}

var exposures = map[store.Exposure]string{
	store.SharedChannel:  " is shared with another organisation.",
	store.GuestInChannel: " has a guest in it.",
	store.UnknownReaders: " may have a guest in it: Slack does not tell me who all its members are.",
}

// stoppedDigestsCard tells an admin which channels do not get their digest.
func stoppedDigestsCard(stops []store.StoppedDigest) card.Card {
	const shown = 30
	c := card.Card{Mark: card.Warning, Title: "I did not post the digest in " + card.Count(len(stops), "channel")}
	c.Add("", card.Lines(stops[:min(len(stops), shown)], func(d store.StoppedDigest) card.Line {
		// The id is what the settings take, and all that an admin sees of a private channel that they are not in.
		return card.NewLine(card.Bullet, card.Span{Text: d.Channel, Style: card.ChannelStyle}, card.Plain(exposures[d.Cause]+" Its id is "), card.Code(d.Channel), card.Plain("."))
	})...)
	if more := len(stops) - shown; more > 0 {
		c.Add("", card.NewLine(card.None, card.Plain("And "+card.Number(more)+" more, which are in prodsec's log.")))
	}
	c.Add("", card.NewLine(card.None,
		card.Plain("Use a channel that has only full members. If a channel's guests may read the digest, add it to "),
		card.Code("allow_guests_in"), card.Plain(" in prodsec.yaml and restart prodsec."),
	))
	c.Footer = card.Text{card.Plain("I will not write about these again until a digest has arrived there.")}
	return c
}
