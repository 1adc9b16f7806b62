package bot

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"prodsec/store"
	"prodsec/tools/card"
)

const stopReports = store.Queue[[]store.StoppedDigest]("stopped digests")

// stopsQuietTime is how long a report waits for more stopped digests, so that admins get one message for all of them.
const stopsQuietTime = 3 * time.Second

// stopDigest records that a digest was not posted because its channel is exposed. It returns the error that ends the
// digest's job.
func (o *outbox) stopDigest(ctx context.Context, channelID string, cause error) error {
	exposure, _ := errors.AsType[exposedError](cause)
	stop := store.StoppedDigest{Channel: channelID, Cause: store.Exposure(exposure)}
	if err := o.db.Write(ctx, func(tx *store.Tx) error { return tx.StopDigest(stop) }); err != nil {
		return err
	}
	return permanent(cause)
}

// gatherStops queues one report of the stopped digests that admins have not been told about.
func (b *Bot) gatherStops(ctx context.Context) error {
	isDue, err := store.ReadValue(ctx, b.DB, isStopReportDue)
	if err != nil {
		return err
	}
	if !isDue {
		return nil
	}
	return b.DB.Write(ctx, queueStopReport)
}

func isStopReportDue(tx *store.Tx) (bool, error) {
	stops, latest, err := tx.UntoldStops()
	if err != nil {
		return false, err
	}
	return len(stops) > 0 && tx.Now.Sub(latest) >= stopsQuietTime, nil
}

func queueStopReport(tx *store.Tx) error {
	stops, _, err := tx.UntoldStops()
	if err != nil {
		return err
	}
	if len(stops) == 0 { // another replica came first
		return nil
	}
	if _, err := stopReports.Add(tx, rand.Text(), stops); err != nil {
		return err
	}
	return tx.MarkStopsTold()
}

func (b *Bot) reportStops(ctx context.Context, job store.Job[[]store.StoppedDigest]) error {
	if err := b.TellAdmins(ctx, job.ID, stoppedDigestsCard(job.Payload)); err != nil {
		return postponeIfTemporary(err)
	}
	return nil
}

// stoppedDigestsCard tells an admin which channels do not get their digest.
func stoppedDigestsCard(stops []store.StoppedDigest) card.Card {
	const maxShown = 30
	shown := stops[:min(len(stops), maxShown)]

	c := card.Card{Mark: card.Warning, Title: "I did not post the digest in " + card.Count(len(stops), "channel")}
	c.Add("", card.Lines(shown, stoppedDigestLine)...)
	if more := len(stops) - len(shown); more > 0 {
		c.Add("", card.PlainLine("And "+card.Number(more)+" more, which are in prodsec's log."))
	}
	c.Add("", card.NewLine(card.None,
		card.Plain("Use a channel that has only full members. If a channel's guests may read the digest, add it to "),
		card.Code("allow_guests_in"),
		card.Plain(" in prodsec.yaml and restart prodsec."),
	))
	c.Footer = card.Text{card.Plain("I will not write about these again until a digest has arrived there.")}
	return c
}

var exposureTexts = map[store.Exposure]string{
	store.SharedChannel:  " is shared with another organisation.",
	store.GuestInChannel: " has a guest in it.",
	store.UnknownReaders: " may have a guest in it: Slack does not tell me who all its members are.",
}

// stoppedDigestLine gives the channel's id too. The settings take an id, and an admin sees nothing else of a private
// channel that they are not in.
func stoppedDigestLine(stop store.StoppedDigest) card.Line {
	return card.NewLine(card.Bullet,
		card.Span{Text: stop.Channel, Style: card.ChannelStyle},
		card.Plain(exposureTexts[stop.Cause]+" Its id is "),
		card.Code(stop.Channel),
		card.Plain("."),
	)
}
