package store

import (
	"errors"
	"time"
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

// LastDigest returns what the channel's last digest listed, or nil if it has had none.
func (tx *Tx) LastDigest(channel string) (Listed, error) {
	var listed Listed
	err := tx.one(`SELECT listed FROM digests WHERE channel = $1`, list(channel), asJSON(&listed))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return listed, wrap("load last digest", err)
}

// SetLastDigest notes what the channel's digest listed.
func (tx *Tx) SetLastDigest(channel string, listed Listed) error {
	return wrap("save digest", tx.exec(`INSERT INTO digests (channel, listed) VALUES ($1, $2)
		ON CONFLICT (channel) DO UPDATE SET listed = $2`, channel, asJSON(&listed)))
}
