package digest

import (
	"context"
	"slices"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/report"
)

// maxUnassessedNames is how many products without an assessment a team digest names.
const maxUnassessedNames = 5

// publishTeamDigests posts a team digest to each product's own channel, and the portfolio digest to the channels
// that have subscribed to it or to a label. No channel gets two.
// It skips the configured channels, which have their own jobs.
func (p Publisher) publishTeamDigests(
	ctx context.Context, id string, configured []config.Digest,
	subscriptions map[string]store.Subscription, labels map[string]string,
) error {
	portfolio, err := p.survey(ctx, report.SurveyRequest{ByChannel: true})
	if err != nil {
		return err
	}
	byChannel, err := p.splitByChannel(ctx, portfolio)
	if err != nil {
		return err
	}

	for channel, subscription := range subscriptions {
		switch subscription {
		case store.SubscribedToPortfolio:
			byChannel[channel] = &portfolio
		case store.SubscribedToNothing, store.DeclinedOwnShare, store.SubscribedToLabel:
			delete(byChannel, channel)
		}
	}
	for _, digest := range configured {
		channel, err := p.ChannelID(ctx, digest.Channel)
		if err != nil {
			return err
		}
		delete(byChannel, channel)
		delete(labels, channel)
	}

	for channel, label := range labels {
		if _, err := p.publishLabel(ctx, id+" "+channel, Target{Channel: channel, Label: label}); err != nil {
			return err
		}
	}
	for channel, survey := range byChannel {
		if _, err := p.publish(ctx, id+" "+channel, Target{Channel: channel}, *survey); err != nil {
			return err
		}
	}
	return nil
}

// splitByChannel returns each team's part of a survey, by the id of the team's channel.
func (p Publisher) splitByChannel(ctx context.Context, portfolio report.Survey) (map[string]*report.Survey, error) {
	byChannel := map[string]*report.Survey{}
	surveyFor := func(channel string) (*report.Survey, error) {
		id, err := p.ChannelID(ctx, channel)
		if err != nil {
			return nil, err
		}
		if byChannel[id] == nil {
			byChannel[id] = &report.Survey{Retired: portfolio.Retired, Basis: portfolio.Basis}
			byChannel[id].Scope.WaitingOn = rules.Team
		}
		if scope := &byChannel[id].Scope; !slices.Contains(scope.Channels, channel) {
			scope.Channels = append(scope.Channels, channel)
		}
		return byChannel[id], nil
	}

	for _, blocker := range portfolio.Blockers {
		survey, err := surveyFor(blocker.Channel)
		if err != nil {
			return nil, err
		}
		if isForTeam(blocker) {
			survey.Blockers = append(survey.Blockers, blocker)
		}
	}

	for _, product := range portfolio.UnassessedWithChannel {
		survey, err := surveyFor(product.Channel)
		if err != nil {
			return nil, err
		}
		survey.Unassessed.Total++
		if len(survey.Unassessed.Names) < maxUnassessedNames {
			survey.Unassessed.Names = append(survey.Unassessed.Names, product.Name)
		}
	}

	delete(byChannel, "") // products with no channel, or with one that the bot cannot see
	return byChannel, nil
}

// isForTeam is false for a blocker that waits on security, and for one of a superseded version.
// A superseded version still counts if it was signed off, because customers run it.
func isForTeam(blocker report.PortfolioBlocker) bool {
	isAbandoned := blocker.Superseded && blocker.Status != rules.StatusComplete
	return blocker.WaitingOn == rules.Team && !isAbandoned
}
