package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A TurnTime is a stretch of time in which an open assessment waited on one party.
// It is security's turn while a task's clock runs, and otherwise the team's.
// Time before an upgrade to schema 22 is in no stretch.
type TurnTime struct {
	AssessmentID string
	Party        rules.Party
	// Until is zero while the turn lasts.
	Since, Until time.Time
}

// A TaskOutcome says how a task ended.
type TaskOutcome string

// The outcomes of a task.
const (
	// TaskDone means that a reviewer's action ended it.
	TaskDone TaskOutcome = "done"
	// TaskDropped means that it stopped being needed, as when its evidence is taken back.
	TaskDropped TaskOutcome = "dropped"
)

// A TaskTime is a stretch of time in which a task's due time stayed the same, and its clock either ran or was stopped.
// A task has one or more, and only the last has an outcome.
type TaskTime struct {
	TaskID
	// Requirement is the evidence type, for a task to review evidence.
	Requirement string
	// Began and Due are those of the whole task. Due is what the policy gave when it began, plus the stops so far.
	Began, Due time.Time
	Stopped    bool
	// Until is zero while the stretch lasts. On the last stretch, it is when the task ended.
	Since, Until time.Time
	Outcome      TaskOutcome
	// Told is when the admins were told that it is overdue.
	Told time.Time
}

// IsOverdue reports whether the clock runs, and has passed the due time, at a moment within the stretch.
func (t TaskTime) IsOverdue(now time.Time) bool { return !t.Stopped && !now.Before(t.Due) }

// EndedInTime reports whether a task that has ended was never overdue.
func (t TaskTime) EndedInTime() bool {
	if t.Stopped {
		return t.Since.Before(t.Due)
	}
	return t.Until.Before(t.Due)
}

// TurnTimes returns every turn that began before the given time, in no order.
func (tx *Tx) TurnTimes(before time.Time) ([]TurnTime, error) {
	const query = `SELECT assessment_id, party, since, until FROM turn_times WHERE since < $1`
	columns := func(t *TurnTime) []any { return list(&t.AssessmentID, &t.Party, millis{&t.Since}, millis{&t.Until}) }
	turns, err := queryRows(tx, columns, query, at(before))
	if err != nil {
		return nil, fmt.Errorf("load the times of turns: %w", err)
	}
	return turns, nil
}

// TasksEnded returns the last stretch of each task that ended at or after from, and before to, in no order.
func (tx *Tx) TasksEnded(from, to time.Time) ([]TaskTime, error) {
	return tx.taskTimesWhere(`outcome <> '' AND until >= $1 AND until < $2`, at(from), at(to))
}

// TasksOpenAt returns the stretch that each task was in at a past time, in no order.
func (tx *Tx) TasksOpenAt(when time.Time) ([]TaskTime, error) {
	return tx.taskTimesWhere(`since <= $1 AND (until = 0 OR until > $1)`, at(when))
}

// OpenTaskTimes returns the present stretch of each of an assessment's tasks.
func (tx *Tx) OpenTaskTimes(assessmentID string) ([]TaskTime, error) {
	return tx.taskTimesWhere(`assessment_id = $1 AND until = 0 ORDER BY began_at, kind, about`, assessmentID)
}

// AllOpenTaskTimes is [Tx.OpenTaskTimes] for every assessment, by its id.
func (tx *Tx) AllOpenTaskTimes() (map[string][]TaskTime, error) {
	times, err := tx.taskTimesWhere(`until = 0 ORDER BY began_at, kind, about`)
	if err != nil {
		return nil, err
	}
	byAssessment := map[string][]TaskTime{}
	for _, t := range times {
		byAssessment[t.AssessmentID] = append(byAssessment[t.AssessmentID], t)
	}
	return byAssessment, nil
}

const taskTimeColumns = `
	assessment_id, kind, about, requirement, began_at, due_at, stopped, since, until, outcome, told_at`

func (t *TaskTime) columns() []any {
	return list(
		&t.AssessmentID, &t.Kind, &t.About, &t.Requirement, millis{&t.Began}, millis{&t.Due}, &t.Stopped,
		millis{&t.Since}, millis{&t.Until}, &t.Outcome, millis{&t.Told})
}

func (tx *Tx) taskTimesWhere(where string, args ...any) ([]TaskTime, error) {
	times, err := queryRows(tx, (*TaskTime).columns, `SELECT `+taskTimeColumns+` FROM task_times WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("load the times of tasks: %w", err)
	}
	return times, nil
}

// OpenTaskTime begins a stretch now. The task must have no other that is open.
func (tx *Tx) OpenTaskTime(t TaskTime) error {
	const insert = `INSERT INTO task_times (` + taskTimeColumns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, '', $9)`
	err := tx.exec(insert,
		t.AssessmentID, t.Kind, t.About, t.Requirement, at(t.Began), at(t.Due), t.Stopped, at(tx.Now), at(t.Told))
	if err != nil {
		return fmt.Errorf("time a task of %s: %w", t.AssessmentID, err)
	}
	return nil
}

// CloseTaskTime ends a task's stretch now. The outcome is empty if the task goes on in another.
func (tx *Tx) CloseTaskTime(task TaskID, outcome TaskOutcome) error {
	const update = `
		UPDATE task_times SET until = $4, outcome = $5
		WHERE assessment_id = $1 AND kind = $2 AND about = $3 AND until = 0`
	if err := tx.exec(update, task.AssessmentID, task.Kind, task.About, at(tx.Now), outcome); err != nil {
		return fmt.Errorf("end a task of %s: %w", task.AssessmentID, err)
	}
	return nil
}

// SetClock stores the assessment's new clock, and records any change of turn.
func (tx *Tx) SetClock(a *rules.Assessment, clock rules.Clock) error {
	const update = `UPDATE assessments SET clock_started_at = $2, waiting_on = $3, review_due_at = $4 WHERE id = $1`
	if err := tx.exec(update, a.ID, at(clock.StartedAt), clock.Turn, at(clock.Due)); err != nil {
		return fmt.Errorf("set the clock of %s: %w", a.ID, err)
	}
	if clock.Turn == a.Clock.Turn {
		return nil
	}
	if err := tx.passTurn(a.ID, clock.Turn); err != nil {
		return fmt.Errorf("pass the turn in %s: %w", a.ID, err)
	}
	return nil
}

func (tx *Tx) passTurn(assessmentID string, to rules.Party) error {
	const (
		end   = `UPDATE turn_times SET until = $2 WHERE assessment_id = $1 AND until = 0`
		begin = `INSERT INTO turn_times (assessment_id, party, since, until) VALUES ($1, $2, $3, 0)`
	)
	if err := tx.exec(end, assessmentID, at(tx.Now)); err != nil {
		return err
	}
	if to == "" {
		return nil
	}
	return tx.exec(begin, assessmentID, to, at(tx.Now))
}

// isLeftRunning holds if the assessment can need no more action, and has a turn or a task that has not ended.
const isLeftRunning = `
	(a.waiting_on <> '' OR EXISTS (SELECT 1 FROM task_times t WHERE t.assessment_id = a.id AND t.until = 0))
	AND NOT (` + isActive + `)`

// ActiveOf is [Tx.Active] for one product.
func (tx *Tx) ActiveOf(productID string) ([]rules.Facts, error) {
	return tx.assessmentsWhere(`a.product_id = $1 AND `+isActive, productID)
}

// LeftRunning loads the product's assessments that can need no more action, and whose clocks are yet to be ended.
func (tx *Tx) LeftRunning(productID string) ([]rules.Facts, error) {
	return tx.assessmentsWhere(`a.product_id = $1 AND `+isLeftRunning, productID)
}

// ProductsLeftRunning lists the ids of the products for which [Tx.LeftRunning] finds something.
func (tx *Tx) ProductsLeftRunning() ([]string, error) {
	ids, err := queryColumn[string](tx, `SELECT DISTINCT p.id FROM `+allAssessments+` WHERE `+isLeftRunning)
	if err != nil {
		return nil, fmt.Errorf("find clocks to end: %w", err)
	}
	return ids, nil
}

// OverdueList is each assessment of [Tx.Active] in which one of security's tasks is overdue at now.
func OverdueList(now time.Time) List {
	return listWhere(isActive+` AND coalesce(a.review_due_at, 0) BETWEEN 1 AND $1`, now.UnixMilli())
}

// isUntold holds for a task that is overdue at $1, of which the admins have not been told.
const isUntold = `until = 0 AND told_at = 0 AND due_at <= $1 AND NOT stopped`

// HasUntoldOverdue reports whether [Tx.MarkOverdueTold] has anything to do.
func (tx *Tx) HasUntoldOverdue() (bool, error) {
	some, err := queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM task_times WHERE `+isUntold+`)`, at(tx.Now))
	if err != nil {
		return false, fmt.Errorf("find overdue tasks: %w", err)
	}
	return some, nil
}

// MarkOverdueTold notes that the admins are told now of each task that has become overdue. It reports whether any has.
func (tx *Tx) MarkOverdueTold() (bool, error) {
	some, err := tx.change(`UPDATE task_times SET told_at = $1 WHERE `+isUntold, at(tx.Now))
	if err != nil {
		return false, fmt.Errorf("mark overdue tasks: %w", err)
	}
	return some, nil
}

// untimed is the counter by which an upgrade asks for the open tasks to be timed.
const untimed = "untimed"

// IsUntimed reports whether the database has been upgraded, and its open tasks are yet to be timed.
func (tx *Tx) IsUntimed() (bool, error) { return tx.hasCounter(untimed) }

// MarkTimed makes [Tx.IsUntimed] false.
func (tx *Tx) MarkTimed() error { return tx.exec(`DELETE FROM counters WHERE name = $1`, untimed) }
