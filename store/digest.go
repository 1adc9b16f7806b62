package store

import (
	"errors"
	"time"

	"prodsec/rules"
)

// LastSlot returns the latest slot of a schedule that has been dealt with, or [ErrNotFound].
func (tx *Tx) LastSlot(schedule string) (time.Time, error) {
	var slot time.Time
	err := tx.one(`SELECT last_slot FROM schedules WHERE name = $1`, list(schedule), millis{&slot})
	return slot, wrap("load schedule", err)
}

// SetLastSlot notes that a schedule has been dealt with up to slot.
func (tx *Tx) SetLastSlot(schedule string, slot time.Time) error {
	return wrap("save schedule", tx.exec(`INSERT INTO schedules (name, last_slot) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET last_slot = $2`, schedule, at(slot)))
}

// Listed holds what a digest listed, by assessment id.
type Listed map[string]ListedAssessment

// A ListedAssessment is one assessment's part in a digest.
type ListedAssessment struct {
	Title string `json:"title"`
	// Blockers holds each one's text by its key.
	Blockers map[string]string `json:"blockers"`
}

// A Baseline is what a channel's digest listed, and under which policy, for the next to be compared with.
type Baseline struct {
	Channel string `json:"channel"`
	Listed  Listed `json:"listed"`
	Policy  string `json:"policy"`
}

// LastDigest returns the channel's baseline. Its Listed is nil if the channel has had no digest.
func (tx *Tx) LastDigest(channel string) (Baseline, error) {
	b := Baseline{Channel: channel}
	err := tx.one(`SELECT listed, policy FROM digests WHERE channel = $1`, list(channel), asJSON(&b.Listed), &b.Policy)
	if errors.Is(err, ErrNotFound) {
		return b, nil
	}
	return b, wrap("load last digest", err)
}

// SetBaseline replaces the channel's baseline.
func (tx *Tx) SetBaseline(b Baseline) error {
	return wrap("save digest", tx.exec(`INSERT INTO digests (channel, listed, policy, at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (channel) DO UPDATE SET listed = $2, policy = $3, at = $4`, b.Channel, asJSON(&b.Listed), b.Policy, at(tx.Now)))
}

// A Snooze keeps one blocker out of digests for a while.
type Snooze struct {
	AssessmentID, About string
	Kind                rules.BlockerKind
}

// SetSnooze replaces any snooze of the same requirement or question.
func (tx *Tx) SetSnooze(s Snooze, until time.Time) error {
	return wrap("save snooze", tx.exec(`INSERT INTO snoozes (assessment_id, about, kind, until) VALUES ($1, $2, $3, $4)
		ON CONFLICT (assessment_id, about) DO UPDATE SET kind = $3, until = $4`, s.AssessmentID, s.About, s.Kind, at(until)))
}

// Snoozes returns when each snooze that is in force ends.
func (tx *Tx) Snoozes() (map[Snooze]time.Time, error) {
	var (
		s     Snooze
		until time.Time
	)
	all := map[Snooze]time.Time{}
	err := tx.each(`SELECT assessment_id, about, kind, until FROM snoozes WHERE until > $1`, list(at(tx.Now)),
		list(&s.AssessmentID, &s.About, &s.Kind, millis{&until}), func() { all[s] = until })
	return all, wrap("load snoozes", err)
}

// A Subscription is the digest that a channel has asked for.
type Subscription string

// The subscriptions. A channel with none gets what the settings and its products give it.
const (
	SubscribedToNothing   Subscription = "off"
	DeclinedOwnShare      Subscription = "team_off"
	SubscribedToOwnShare  Subscription = "team"
	SubscribedToPortfolio Subscription = "portfolio"
)

// ByReviewer reports whether only a reviewer could have set s.
func (s Subscription) ByReviewer() bool {
	return s == SubscribedToNothing || s == SubscribedToPortfolio
}

// Subscribe sets a channel's subscription.
func (tx *Tx) Subscribe(channelID string, s Subscription) error {
	return wrap("save subscription", tx.exec(`INSERT INTO subscriptions (channel, digest) VALUES ($1, $2)
		ON CONFLICT (channel) DO UPDATE SET digest = $2`, channelID, s))
}

// Subscriptions returns them all, by channel id.
func (tx *Tx) Subscriptions() (map[string]Subscription, error) {
	var (
		channel string
		s       Subscription
	)
	all := map[string]Subscription{}
	err := tx.each(`SELECT channel, digest FROM subscriptions`, nil, list(&channel, &s), func() { all[channel] = s })
	return all, wrap("load subscriptions", err)
}
