package main

import (
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store"
)

// A longWrite is a kind of work that must be done wholly or not at all. Each round does it with other content.
type longWrite struct {
	name string
	// tool is in the audit log, once, for each time that the work has taken effect. product is that record's, if any.
	tool, product string
	// start begins the work of a round. succeeded waits for its end, and reports what its user was told.
	start func(r round) (succeeded func() bool)
	// state describes what is stored now, and stateAfter what should be once a round's work has taken effect.
	state      func() string
	stateAfter func(r round) string
	// killer times the kill of the process that does the work.
	killer *killer

	succeeded   func() bool
	stateBefore string
	auditedRuns int

	answered, unanswered, undone int
}

// A killer learns how long some work takes, so that its kills fall on both sides of the commit, and near it.
type killer struct{ typical time.Duration }

func newKiller() *killer { return &killer{typical: 200 * time.Millisecond} }

func (k *killer) learn(tookEffect bool) {
	if tookEffect {
		k.typical = k.typical * 4 / 5
	} else {
		k.typical = k.typical * 5 / 4
	}
}

// delay is the time to the next kill: from half of the typical time to a quarter more than it.
func (r *faultRun) delay(k *killer) time.Duration {
	return k.typical * time.Duration(50+r.random.IntN(75)) / 100
}

// A round is one kill of a replica, and the long writes that are under way when it strikes.
type round struct {
	number int
	victim int       // the replica, which also takes the uploads
	killAt time.Time // zero once the round is over
}

func (r round) isDue() bool { return time.Now().After(r.killAt) }

func (r *faultRun) beginRound() {
	r.round.number++
	r.round.victim = r.random.IntN(len(r.replicas))
	r.URLOf(r.replicas[r.round.victim])
	for _, w := range r.writes {
		w.succeeded = w.start(r.round)
	}
	r.round.killAt = time.Now().Add(r.delay(r.replicaKiller))
}

// endRound kills the round's replica when its time has come, starts it again, and checks each long write.
// It does nothing between rounds.
func (r *faultRun) endRound() {
	r.TB.Helper()
	if r.round.killAt.IsZero() {
		return
	}
	time.Sleep(time.Until(r.round.killAt))
	r.round.killAt = time.Time{}
	r.replicas[r.round.victim].Kill()
	r.replicas[r.round.victim] = r.Start("prodsec")

	for _, w := range r.writes {
		succeeded := w.succeeded()
		r.waitForCommits()
		r.checkLongWrite(w, succeeded)
	}
}

// waitForCommits takes the write lock, since PostgreSQL may still be committing for a process that has died.
func (r *faultRun) waitForCommits() {
	r.TB.Helper()
	r.restarting.Wait()
	err := r.DB().Write(r.TB.Context(), func(tx *store.Tx) error {
		_, err := tx.Head()
		return err
	})
	if err != nil {
		r.TB.Fatal(err)
	}
}

// checkLongWrite ends the test unless the work is stored whole with one audit record, or has left neither.
func (r *faultRun) checkLongWrite(w *longWrite, succeeded bool) {
	r.TB.Helper()
	state := w.state()
	whole := w.stateAfter(r.round)
	records := r.countAuditedRuns(w) - w.auditedRuns
	tookEffect := state == whole && records == 1
	leftNothing := state == w.stateBefore && records == 0

	switch {
	case tookEffect && succeeded:
		w.answered++
	case tookEffect:
		w.unanswered++
	case leftNothing && !succeeded:
		w.undone++
	default:
		r.TB.Fatalf("%s in round %d (succeeded: %t) has %d audit records, and left %q; want %q or %q",
			w.name, r.round.number, succeeded, records, state, w.stateBefore, whole,
		)
	}
	w.killer.learn(tookEffect)
	w.stateBefore = state
	w.auditedRuns += records
}

func (r *faultRun) countAuditedRuns(w *longWrite) int {
	return CountFunc(r.AuditRecords(w.tool), func(record store.AuditRecord) bool {
		return record.Outcome == store.OutcomeOK && record.ProductID == w.product
	})
}
