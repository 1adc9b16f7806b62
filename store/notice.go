package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A Notice is news of one product: a history entry, or a waiver that lapses.
//
// It names its recipients when it is written. They are either the product's owners, or the reviewers who may take
// one task. Only Slack knows who is in the reviewers' group, so the Slack door turns these into people.
type Notice struct {
	ProductID string
	At        time.Time
	// Revision is that of the history entry. It is zero if WaiverID is set.
	Revision int
	WaiverID string
	// Task is set if the notice is for reviewers.
	Task TaskID
}

// NotifyOwners adds a notice of p's latest history entry, for p's owners.
func (tx *Tx) NotifyOwners(p rules.Product) error {
	id := fmt.Sprint(rules.Team, ":", p.ID, ":", p.Revision)
	return tx.addNotice(id, rules.Team, p, TaskID{})
}

// NotifyReviewers adds a notice of p's latest history entry, for the reviewers who may take the task.
func (tx *Tx) NotifyReviewers(p rules.Product, task TaskID) error {
	id := fmt.Sprint(rules.Security, ":", p.ID, ":", p.Revision, ":", task.Kind, ":", task.AssessmentID)
	return tx.addNotice(id, rules.Security, p, task)
}

// NotifyReviewersOnce is [Tx.NotifyReviewers] for a task that many writes may find due.
// It adds nothing if there is a notice of the task already, until [Tx.ForgetTask].
func (tx *Tx) NotifyReviewersOnce(p rules.Product, task TaskID) error {
	return tx.addNotice(task.onceID(), rules.Security, p, task)
}

// ForgetTask removes the notice of [Tx.NotifyReviewersOnce], for a task that is not due.
// One that has been sent is kept under another id, so that [Tx.BatchesOn] still counts it.
func (tx *Tx) ForgetTask(task TaskID) error {
	statements := []string{
		`DELETE FROM notices WHERE id = $1 AND batch = ''`,
		`UPDATE notices SET id = id || ':' || batch WHERE id = $1`,
	}
	for _, statement := range statements {
		if err := tx.exec(statement, task.onceID()); err != nil {
			return fmt.Errorf("remove notice: %w", err)
		}
	}
	return nil
}

func (t TaskID) onceID() string {
	return fmt.Sprint("once:", t.AssessmentID, ":", t.Kind, ":", t.About)
}

func (tx *Tx) addNotice(id string, party rules.Party, p rules.Product, task TaskID) error {
	const insert = `
		INSERT INTO notices
			(id, at, party, product_id, revision, waiver_id, batch, assessment_id, task_kind, task_about)
		VALUES ($1, $2, $3, $4, $5, '', '', $6, $7, $8)
		ON CONFLICT DO NOTHING`
	err := tx.exec(insert, id, at(tx.Now), party, p.ID, p.Revision, task.AssessmentID, task.Kind, task.About)
	if err != nil {
		return fmt.Errorf("add notice: %w", err)
	}
	return nil
}

// lapsingWaivers is the FROM clause of the granted waivers that a party should hear of, and has not.
// $1 is now, $2 is the length of the warning, and $3 is the party.
func lapsingWaivers(party rules.Party) string {
	// The owners are warned before a waiver lapses. Security is told after one has lapsed under a sign-off.
	isDue := `w.expires_at > $1 AND w.expires_at - $2 <= $1`
	if party == rules.Security {
		isDue = `w.expires_at <= $1 AND w.expires_at + $2 > $1 AND a.status = 'complete'`
	}
	return `
		FROM waivers w JOIN assessments a ON a.id = w.assessment_id
		WHERE w.state = 'granted' AND ` + isDue + ` AND ` + ofProductInService + `
			AND NOT EXISTS (SELECT 1 FROM notices n WHERE n.id = $3 || w.id)`
}

// WaiversLapse reports whether [Tx.NotifyOfLapses] has anything to do.
func (tx *Tx) WaiversLapse(party rules.Party, within time.Duration) (bool, error) {
	query := `SELECT EXISTS (SELECT 1 ` + lapsingWaivers(party) + `)`
	some, err := queryValue[bool](tx, query, at(tx.Now), within.Milliseconds(), party)
	if err != nil {
		return false, fmt.Errorf("find lapsing waivers: %w", err)
	}
	return some, nil
}

// NotifyOfLapses adds one notice for each waiver whose expiry is within the given time of now.
func (tx *Tx) NotifyOfLapses(party rules.Party, within time.Duration) error {
	task := `'', '', ''`
	if party == rules.Security {
		task = `a.id, '` + string(TaskBlocker) + `', w.requirement`
	}
	insert := `
		INSERT INTO notices
			(id, at, party, product_id, revision, waiver_id, batch, assessment_id, task_kind, task_about)
		SELECT CAST($3 AS TEXT) || w.id, CAST($1 AS BIGINT), $3, a.product_id, 0, w.id, '', ` + task
	if err := tx.exec(insert+lapsingWaivers(party), at(tx.Now), within.Milliseconds(), party); err != nil {
		return fmt.Errorf("add notices: %w", err)
	}
	return nil
}

// UnsentNoticeTimes returns the times of the party's oldest and newest unsent notices.
// Both are zero if there is none. A notice that has been put off counts only once its time has come.
func (tx *Tx) UnsentNoticeTimes(party rules.Party) (oldest, newest time.Time, err error) {
	const query = `SELECT min(at), max(at) FROM notices WHERE batch = '' AND party = $1 AND at <= $2`
	if err := tx.one(query, list(party, at(tx.Now)), millis{&oldest}, millis{&newest}); err != nil {
		return time.Time{}, time.Time{}, fmt.Errorf("find notices: %w", err)
	}
	return oldest, newest, nil
}

// BatchNotices puts all of the party's unsent notices in a batch, but for those that have been put off.
func (tx *Tx) BatchNotices(party rules.Party, batch string) error {
	const update = `UPDATE notices SET batch = $2 WHERE batch = '' AND party = $1 AND at <= $3`
	if err := tx.exec(update, party, batch, at(tx.Now)); err != nil {
		return fmt.Errorf("gather notices: %w", err)
	}
	return nil
}

// NoticesInBatch returns a batch's notices by product id, oldest first.
func (tx *Tx) NoticesInBatch(batch string) (map[string][]Notice, error) {
	const query = `
		SELECT at, product_id, revision, waiver_id, assessment_id, task_kind, task_about FROM notices
		WHERE batch = $1 AND batch <> ''
		ORDER BY at, revision`
	columns := func(n *Notice) []any {
		return list(
			millis{&n.At}, &n.ProductID, &n.Revision, &n.WaiverID,
			&n.Task.AssessmentID, &n.Task.Kind, &n.Task.About)
	}
	notices, err := queryRows(tx, columns, query, batch)
	if err != nil {
		return nil, fmt.Errorf("load notices: %w", err)
	}
	byProduct := map[string][]Notice{}
	for _, n := range notices {
		byProduct[n.ProductID] = append(byProduct[n.ProductID], n)
	}
	return byProduct, nil
}

// heldBatch marks the notices that wait for every SBOM to be matched.
const heldBatch = "held"

// HoldNotice keeps the notices of a product's history entry from being batched until [Tx.ReleaseNotices].
func (tx *Tx) HoldNotice(productID string, revision int) error {
	const update = `UPDATE notices SET batch = $3 WHERE batch = '' AND product_id = $1 AND revision = $2`
	if err := tx.exec(update, productID, revision, heldBatch); err != nil {
		return fmt.Errorf("hold notice: %w", err)
	}
	return nil
}

// ReleaseNotices lets the held notices be batched, as if they had all been added now.
func (tx *Tx) ReleaseNotices() error {
	if err := tx.exec(`UPDATE notices SET batch = '', at = $1 WHERE batch = $2`, at(tx.Now), heldBatch); err != nil {
		return fmt.Errorf("release notices: %w", err)
	}
	return nil
}
