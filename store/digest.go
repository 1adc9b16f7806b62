package store

import (
	"errors"
	"fmt"
	"time"

	"prodsec/rules"
)

// Listed holds what a digest listed, by assessment id.
type Listed map[string]ListedAssessment

// A ListedAssessment is one assessment's part in a digest.
type ListedAssessment struct {
	ProductID string `json:"product_id,omitempty"`
	Title     string `json:"title"`
	// Blockers holds each blocker's text by its key.
	Blockers map[string]string `json:"blockers"`
}

// A Baseline is what a channel's digest listed, and under which policy. The next digest is compared with it.
type Baseline struct {
	// Channel has a suffix if the digest is of one label.
	Channel string `json:"channel"`
	Listed  Listed `json:"listed"`
	Policy  string `json:"policy"`
}

// LastDigest returns the channel's baseline. Its Listed is nil if the channel has had no digest.
func (tx *Tx) LastDigest(channel string) (Baseline, error) {
	b := Baseline{Channel: channel}
	err := tx.one(`SELECT listed, policy FROM digests WHERE channel = $1`, list(channel), asJSON(&b.Listed), &b.Policy)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Baseline{}, fmt.Errorf("load last digest: %w", err)
	}
	return b, nil
}

// SetBaseline replaces the channel's baseline.
func (tx *Tx) SetBaseline(b Baseline) error {
	const upsert = `
		INSERT INTO digests (channel, listed, policy, at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (channel) DO UPDATE SET listed = $2, policy = $3, at = $4`
	if err := tx.exec(upsert, b.Channel, asJSON(&b.Listed), b.Policy, at(tx.Now)); err != nil {
		return fmt.Errorf("save digest: %w", err)
	}
	return nil
}

// A Snooze keeps one blocker out of digests for a while.
type Snooze struct {
	AssessmentID, About string
	Kind                rules.BlockerKind
}

// SetSnooze replaces any snooze of the same requirement or question.
func (tx *Tx) SetSnooze(s Snooze, until time.Time) error {
	const upsert = `
		INSERT INTO snoozes (assessment_id, about, kind, until) VALUES ($1, $2, $3, $4)
		ON CONFLICT (assessment_id, about) DO UPDATE SET kind = $3, until = $4`
	if err := tx.exec(upsert, s.AssessmentID, s.About, s.Kind, at(until)); err != nil {
		return fmt.Errorf("save snooze: %w", err)
	}
	return nil
}

// Snoozes returns the snoozes that have not ended, and when each ends.
func (tx *Tx) Snoozes() (map[Snooze]time.Time, error) {
	const query = `SELECT assessment_id, about, kind, until FROM snoozes WHERE until > $1`
	var (
		s     Snooze
		until time.Time
	)
	all := map[Snooze]time.Time{}
	columns := list(&s.AssessmentID, &s.About, &s.Kind, millis{&until})
	if err := tx.each(query, list(at(tx.Now)), columns, func() { all[s] = until }); err != nil {
		return nil, fmt.Errorf("load snoozes: %w", err)
	}
	return all, nil
}

// A Subscription is the digest that a channel has asked for.
type Subscription string

// The subscriptions. A channel with none gets what the settings and its products give it.
const (
	SubscribedToNothing   Subscription = "off"
	DeclinedOwnShare      Subscription = "team_off"
	SubscribedToOwnShare  Subscription = "team"
	SubscribedToPortfolio Subscription = "portfolio"
	SubscribedToLabel     Subscription = "label"
)

// ByReviewer reports whether only a reviewer could have set s.
func (s Subscription) ByReviewer() bool {
	return s == SubscribedToNothing || s == SubscribedToPortfolio || s == SubscribedToLabel
}

// Subscribe sets a channel's subscription.
func (tx *Tx) Subscribe(channelID string, s Subscription) error {
	return tx.subscribe(channelID, s, "")
}

// SubscribeToLabel gives a channel the digest of the products that have a label.
func (tx *Tx) SubscribeToLabel(channelID, label string) error {
	return tx.subscribe(channelID, SubscribedToLabel, label)
}

func (tx *Tx) subscribe(channelID string, s Subscription, label string) error {
	const upsert = `
		INSERT INTO subscriptions (channel, digest, label) VALUES ($1, $2, $3)
		ON CONFLICT (channel) DO UPDATE SET digest = $2, label = $3`
	if err := tx.exec(upsert, channelID, s, label); err != nil {
		return fmt.Errorf("save subscription: %w", err)
	}
	return nil
}

// Subscriptions returns every subscription, by channel id.
func (tx *Tx) Subscriptions() (map[string]Subscription, error) {
	var (
		channel string
		s       Subscription
	)
	all := map[string]Subscription{}
	err := tx.each(`SELECT channel, digest FROM subscriptions`, nil, list(&channel, &s), func() { all[channel] = s })
	if err != nil {
		return nil, fmt.Errorf("load subscriptions: %w", err)
	}
	return all, nil
}

// SubscribedLabels returns the label of each channel that is [SubscribedToLabel], by channel id.
func (tx *Tx) SubscribedLabels() (map[string]string, error) {
	const query = `SELECT channel, label FROM subscriptions WHERE label <> ''`
	var channel, label string
	all := map[string]string{}
	if err := tx.each(query, nil, list(&channel, &label), func() { all[channel] = label }); err != nil {
		return nil, fmt.Errorf("load subscriptions: %w", err)
	}
	return all, nil
}
