// Package digest posts the blocker digests. It decides when one is due, and what has changed since the last one.
//
// The portfolio digest lists every blocker. It goes to the channels that the settings name, and to those that have
// subscribed to it. Either kind of channel may follow only the products that have a label.
// A team digest goes to a product's own channel, and lists only what that team has to do.
package digest

import (
	"context"
	"fmt"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/report"
)

// A Message is one channel's digest, ready to post.
type Message struct {
	ID      string
	Channel string
	Card    card.Card
	// Baseline is what the next digest is compared with.
	// Save it only once this digest has arrived. If this one is lost, the next then still marks what is new.
	Baseline store.Baseline
}

// A Publisher makes digests, and passes them to Post.
type Publisher struct {
	DB     *store.DB
	Gate   *tools.Gate
	Layout card.Layout
	// Post sends a digest. It must ignore one whose id it has seen before.
	Post func(context.Context, Message) error
	// ChannelID resolves a #name. It returns "" if there is no such channel. Only [Publisher.Run] needs it.
	ChannelID func(ctx context.Context, channel string) (string, error)
}

// Preview returns the portfolio digest as the channel would get it now, for the caller in ctx.
func (p Publisher) Preview(ctx context.Context, to Target) (report.Digest, error) {
	survey, err := p.survey(ctx, report.SurveyRequest{Label: to.Label})
	if err != nil {
		return report.Digest{}, err
	}
	last, err := p.lastBaseline(ctx, to)
	if err != nil {
		return report.Digest{}, err
	}
	digest, _ := compose(to.key(), survey, last)
	return digest, nil
}

// Publish posts the portfolio digest to a channel, unless nothing is blocked. It reports whether it posted.
func (p Publisher) Publish(ctx context.Context, id string, to Target) (bool, error) {
	if to.Label != "" {
		return p.publishLabel(ctx, id, to)
	}
	if err := p.DB.FoldPending(ctx); err != nil { // so that the digest's head vouches for every earlier call
		return false, err
	}
	survey, err := p.survey(ctx, report.SurveyRequest{})
	if err != nil {
		return false, err
	}
	return p.publish(ctx, id, to, survey)
}

func (p Publisher) publish(ctx context.Context, id string, to Target, survey report.Survey) (bool, error) {
	last, err := p.lastBaseline(ctx, to)
	if err != nil {
		return false, err
	}
	digest, baseline := compose(to.key(), survey, last)
	if digest.Empty() {
		err := p.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(baseline) })
		return false, err
	}

	message := Message{ID: id, Channel: to.Channel, Card: report.DigestCard(p.Layout, digest), Baseline: baseline}
	if err := p.Post(ctx, message); err != nil {
		return false, fmt.Errorf("post digest to %s: %w", to.Channel, err)
	}
	return true, nil
}

func (p Publisher) survey(ctx context.Context, request report.SurveyRequest) (report.Survey, error) {
	call := p.Gate.Call(ctx, card.NewRequest("survey_blockers", request))
	return tools.Value[report.Survey](call)
}

func (p Publisher) lastBaseline(ctx context.Context, to Target) (store.Baseline, error) {
	return store.ReadValue(ctx, p.DB, func(tx *store.Tx) (store.Baseline, error) {
		return tx.LastDigest(to.key())
	})
}
