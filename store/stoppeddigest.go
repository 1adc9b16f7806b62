package store

import (
	"fmt"
	"time"
)

// An Exposure is why nothing may be posted for a whole channel to read.
type Exposure string

// The exposures.
const (
	SharedChannel  Exposure = "shared"
	GuestInChannel Exposure = "guest"
	UnknownReaders Exposure = "unknown"
)

// A StoppedDigest is a channel that does not get its digest.
type StoppedDigest struct {
	Channel string   `json:"channel"`
	Cause   Exposure `json:"cause"`
}

// StopDigest records that a digest was not posted. Admins are told once, until a digest is posted there again.
func (tx *Tx) StopDigest(d StoppedDigest) error {
	const insert = `
		INSERT INTO stopped_digests (channel, kind, at, told) VALUES ($1, $2, $3, FALSE)
		ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, d.Channel, d.Cause, at(tx.Now)); err != nil {
		return fmt.Errorf("note a stopped digest: %w", err)
	}
	return nil
}

// ResumeDigest records that a digest has been posted in the channel.
func (tx *Tx) ResumeDigest(channel string) error {
	if err := tx.exec(`DELETE FROM stopped_digests WHERE channel = $1`, channel); err != nil {
		return fmt.Errorf("note a digest: %w", err)
	}
	return nil
}

// UntoldStops returns the stopped digests that admins have not been told of, and when the last of them stopped.
func (tx *Tx) UntoldStops() (stops []StoppedDigest, last time.Time, err error) {
	const query = `SELECT channel, kind, at FROM stopped_digests WHERE NOT told ORDER BY at, channel`
	var d StoppedDigest
	err = tx.each(query, nil, list(&d.Channel, &d.Cause, millis{&last}), func() { stops = append(stops, d) })
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("load stopped digests: %w", err)
	}
	return stops, last, nil
}

// MarkStopsTold empties [Tx.UntoldStops].
func (tx *Tx) MarkStopsTold() error {
	if err := tx.exec(`UPDATE stopped_digests SET told = TRUE WHERE NOT told`); err != nil {
		return fmt.Errorf("save stopped digests: %w", err)
	}
	return nil
}
