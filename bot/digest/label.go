package digest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/report"
)

// A Target is a channel, and the label that its digest is narrowed to, if any.
type Target struct {
	Channel, Label string
}

// key tells the digests of one channel apart, since each has its own schedule and baseline.
// It has a hash of the label, because a redaction does not reach it.
func (t Target) key() string {
	if t.Label == "" {
		return t.Channel
	}
	sum := sha256.Sum256([]byte(rules.Fold(t.Label)))
	return fmt.Sprintf("%s %x", t.Channel, sum[:4])
}

// publishLabel is [Publisher.Publish] for a target that has a label. If no product has the label, the channel is told
// that, because silence would say that nothing is blocked.
func (p Publisher) publishLabel(ctx context.Context, id string, to Target) (bool, error) {
	survey, err := p.survey(ctx, report.SurveyRequest{Label: to.Label})
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok && refusal.Field == "label" {
		return p.publishUnknownLabel(ctx, id, to)
	}
	if err != nil {
		return false, err
	}
	return p.publish(ctx, id, to, survey)
}

func (p Publisher) publishUnknownLabel(ctx context.Context, id string, to Target) (bool, error) {
	last, err := p.lastBaseline(ctx, to)
	if err != nil {
		return false, err
	}
	message := Message{ID: id, Channel: to.Channel, Card: report.UnknownLabelCard(to.Label), Baseline: last}
	if err := p.Post(ctx, message); err != nil {
		return false, fmt.Errorf("post digest to %s: %w", to.Channel, err)
	}
	return true, nil
}

// stillCovered leaves out the products that have been retired, or have lost the survey's label.
// Their blockers have not cleared.
func stillCovered(last store.Listed, survey report.Survey) store.Listed {
	kept := maps.Clone(last)
	maps.DeleteFunc(kept, func(_ string, a store.ListedAssessment) bool {
		return survey.Retired[a.ProductID] || survey.Scope.Label != "" && !survey.Labeled[a.ProductID]
	})
	return kept
}
