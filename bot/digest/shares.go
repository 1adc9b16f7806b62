package digest

import (
	"context"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/report"
)

// publishShares posts to each product's own channel what its team owes, and the
// whole portfolio to channels that have subscribed to it. No channel gets both.
func (p Publisher) publishShares(ctx context.Context, id string, configured []config.Digest, subscriptions map[string]store.Subscription) error {
	survey, err := p.survey(ctx, true)
	if err != nil {
		return err
	}
	shares, err := p.split(ctx, survey)
	if err != nil {
		return err
	}
	for channel, subscription := range subscriptions {
		switch subscription {
		case store.SubscribedToPortfolio:
			shares[channel] = &survey
		case store.SubscribedToNothing, store.DeclinedOwnShare:
			delete(shares, channel)
		}
	}
	for _, d := range configured {
		channel, err := p.ChannelID(ctx, d.Channel)
		if err != nil {
			return err
		}
		delete(shares, channel)
	}
	for channel, share := range shares {
		if _, err := p.publish(ctx, id+" "+channel, channel, *share); err != nil {
			return err
		}
	}
	return nil
}

// split divides a survey by channel id. It leaves out what is in security's queue, and versions
// that the team has left. One that was signed off stays, since customers run it.
func (p Publisher) split(ctx context.Context, survey report.Survey) (map[string]*report.Survey, error) {
	shares := map[string]*report.Survey{}
	shareOf := func(channel string) (*report.Survey, error) {
		id, err := p.ChannelID(ctx, channel)
		if shares[id] == nil {
			shares[id] = &report.Survey{Basis: survey.Basis}
		}
		return shares[id], err
	}
	for _, b := range survey.Blockers {
		share, err := shareOf(b.Channel)
		if err != nil {
			return nil, err
		}
		left := b.Superseded && b.Status != rules.StatusComplete
		if b.WaitingOn == rules.Team && !left {
			share.Blockers = append(share.Blockers, b)
		}
	}
	for _, product := range survey.UnassessedWithChannel {
		share, err := shareOf(product.Channel)
		if err != nil {
			return nil, err
		}
		if share.Unassessed.Total++; share.Unassessed.Total <= 5 {
			share.Unassessed.Names = append(share.Unassessed.Names, product.Name)
		}
	}
	delete(shares, "") // products with no channel, or one that the bot cannot see
	return shares, nil
}
