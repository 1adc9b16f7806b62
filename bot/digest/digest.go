// Package digest decides when a digest is due, and what has changed since the last.
package digest

import (
	"context"
	"fmt"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/report"
)

// An Issue is one channel's digest, ready to post.
type Issue struct {
	ID, Channel string
	Card        card.Card
	// Baseline is to be saved once the digest has arrived, so that a lost one uses up no marks.
	Baseline store.Baseline
}

// A Publisher makes digests and hands them on.
type Publisher struct {
	DB     *store.DB
	Gate   *tools.Gate
	Layout card.Layout
	// Post sends an issue. It must ignore an id that it has had before.
	Post func(context.Context, Issue) error
	// ChannelID resolves a #name, to nothing if there is no such channel. Only [Publisher.Run] needs it.
	ChannelID func(ctx context.Context, channel string) (string, error)
}

// Preview returns the portfolio's digest as the channel would get it now, for the caller in ctx.
func (p Publisher) Preview(ctx context.Context, channel string) (report.Digest, error) {
	survey, err := p.survey(ctx, false)
	if err != nil {
		return report.Digest{}, err
	}
	d, _, err := p.compose(ctx, channel, survey)
	return d, err
}

// Publish posts the portfolio's digest to a channel, unless nothing is blocked. It reports whether it did.
func (p Publisher) Publish(ctx context.Context, id, channel string) (posted bool, err error) {
	survey, err := p.survey(ctx, false)
	if err != nil {
		return false, err
	}
	return p.publish(ctx, id, channel, survey)
}

func (p Publisher) survey(ctx context.Context, byChannel bool) (report.Survey, error) {
	return tools.Value[report.Survey](p.Gate.Call(ctx, card.NewRequest("survey_blockers", report.SurveyRequest{ByChannel: byChannel})))
}

func (p Publisher) publish(ctx context.Context, id, channel string, survey report.Survey) (posted bool, err error) {
	d, baseline, err := p.compose(ctx, channel, survey)
	if err != nil {
		return false, err
	}
	issue := Issue{ID: id, Channel: channel, Baseline: baseline}
	if d.Empty() {
		return false, p.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetBaseline(issue.Baseline) })
	}
	issue.Card = report.DigestCard(p.Layout, d)
	if err := p.Post(ctx, issue); err != nil {
		return false, fmt.Errorf("post digest to %s: %w", issue.Channel, err)
	}
	return true, nil
}

// compose also gives the next baseline. An empty digest is not posted, so it leaves a change of policy for the next to tell of.
func (p Publisher) compose(ctx context.Context, channel string, survey report.Survey) (report.Digest, store.Baseline, error) {
	var last store.Baseline
	err := p.DB.Read(ctx, func(tx *store.Tx) (err error) {
		last, err = tx.LastDigest(channel)
		return err
	})
	d, listed := compare(survey, last.Listed)
	next := store.Baseline{Channel: channel, Listed: listed, Policy: d.Policy}
	if last.Policy != "" && last.Policy != d.Policy {
		if d.PolicyWas = last.Policy; d.Empty() {
			next.Policy = last.Policy
		}
	}
	return d, next, err
}

// compare marks what is new and cleared since last. A channel's first digest marks nothing.
func compare(survey report.Survey, last store.Listed) (report.Digest, store.Listed) {
	d := report.Digest{
		Blockers: make([]report.DigestBlocker, 0, len(survey.Blockers)), Cleared: []string{},
		Unassessed: survey.Unassessed, AuditHead: survey.AuditHead, Basis: survey.Basis,
	}
	listed := store.Listed{}
	for _, b := range survey.Blockers {
		_, had := last[b.AssessmentID].Blockers[b.Key()]
		if b.Snoozed() {
			d.Snoozed++
		} else {
			d.Blockers = append(d.Blockers, report.DigestBlocker{PortfolioBlocker: b, New: last != nil && !had})
		}
		if listed[b.AssessmentID].Blockers == nil {
			listed[b.AssessmentID] = store.ListedAssessment{Title: b.Title(), Blockers: map[string]string{}}
		}
		listed[b.AssessmentID].Blockers[b.Key()] = b.Text
	}
	for id, before := range last {
		for key, text := range before.Blockers {
			if _, stands := listed[id].Blockers[key]; !stands {
				d.Cleared = append(d.Cleared, before.Title+" · "+text)
			}
		}
	}
	slices.Sort(d.Cleared)
	return d, listed
}
