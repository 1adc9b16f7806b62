package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A Notice is news of one product: a history entry, or else a waiver about to lapse.
type Notice struct {
	ProductID string
	Revision  int
	WaiverID  string
}

// NotifyOwners notes that p's owners should hear of its latest history entry.
func (tx *Tx) NotifyOwners(p rules.Product) error { return tx.Notify(rules.Team, p) }

// Notify notes that party should hear of p's latest history entry.
func (tx *Tx) Notify(party rules.Party, p rules.Product) error {
	return wrap("add notice", tx.exec(`INSERT INTO notices (id, at, party, product_id, revision, waiver_id, batch)
		VALUES ($1, $2, $3, $4, $5, '', '') ON CONFLICT DO NOTHING`, fmt.Sprint(party, ":", p.ID, ":", p.Revision), at(tx.Now), party, p.ID, p.Revision))
}

// A team is warned before a waiver lapses, and security is told when one has lapsed under a sign-off.
var lapses = map[rules.Party]string{
	rules.Team:     `w.expires_at > $1 AND w.expires_at - $2 <= $1`,
	rules.Security: `w.expires_at <= $1 AND w.expires_at + $2 > $1 AND a.status = 'complete'`,
}

func lapsesFor(party rules.Party) string {
	return `waivers w JOIN assessments a ON a.id = w.assessment_id WHERE w.state = 'granted' AND ` + lapses[party] +
		` AND NOT EXISTS (SELECT 1 FROM notices n WHERE n.id = $3 || w.id)`
}

// WaiversLapse reports whether [Tx.NotifyOfLapses] has anything to do.
func (tx *Tx) WaiversLapse(party rules.Party, within time.Duration) (some bool, err error) {
	err = tx.one(`SELECT EXISTS (SELECT 1 FROM `+lapsesFor(party)+`)`, list(at(tx.Now), within.Milliseconds(), party), &some)
	return some, wrap("find lapsing waivers", err)
}

// NotifyOfLapses notes, once for each, that party should hear of the waivers whose expiry is within the given time of now.
func (tx *Tx) NotifyOfLapses(party rules.Party, within time.Duration) error {
	return wrap("add notices", tx.exec(`INSERT INTO notices (id, at, party, product_id, revision, waiver_id, batch)
		SELECT CAST($3 AS TEXT) || w.id, CAST($1 AS BIGINT), $3, a.product_id, 0, w.id, '' FROM `+lapsesFor(party), at(tx.Now), within.Milliseconds(), party))
}

// Unsent returns when the party's oldest and newest unsent notices arose, or zero times if there is none.
func (tx *Tx) Unsent(party rules.Party) (oldest, newest time.Time, err error) {
	err = tx.one(`SELECT min(at), max(at) FROM notices WHERE batch = '' AND party = $1`, list(party), millis{&oldest}, millis{&newest})
	return oldest, newest, wrap("find notices", err)
}

// Gather puts all of the party's unsent notices in a batch.
func (tx *Tx) Gather(party rules.Party, batch string) error {
	return wrap("gather notices", tx.exec(`UPDATE notices SET batch = $2 WHERE batch = '' AND party = $1`, party, batch))
}

// Batch returns a batch's notices by product, oldest first.
func (tx *Tx) Batch(batch string) (map[string][]Notice, error) {
	var n Notice
	notices := map[string][]Notice{}
	err := tx.each(`SELECT product_id, revision, waiver_id FROM notices WHERE batch = $1 AND batch <> '' ORDER BY at, revision`, list(batch),
		list(&n.ProductID, &n.Revision, &n.WaiverID), func() { notices[n.ProductID] = append(notices[n.ProductID], n) })
	return notices, wrap("load notices", err)
}

func wrap(step string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", step, err)
}
