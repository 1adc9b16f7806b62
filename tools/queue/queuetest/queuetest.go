// Package queuetest holds a worklist to a plain evaluation of everything, which uses no index.
package queuetest

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/queue"
	"prodsec/tools/toolstest"
)

// An outline is what a worklist selects, counts and orders.
type outline struct {
	// Owned and Asked have the ids of the first five products. Tasks has a line for each, from every page.
	Owned, Asked, Tasks    []string
	OwnedTotal, AskedTotal int
	Counts                 queue.TaskCounts
}

func taskLine(assessmentID string, kind store.TaskKind, since, due time.Time, overdue bool) string {
	return fmt.Sprint(assessmentID, " ", kind, " since ", since.UTC(), " due ", due.UTC(), " overdue ", overdue)
}

// CheckWorklist fails the test unless every page of who's worklist agrees with the evaluator.
// It returns how many tasks there were.
func CheckWorklist(tb testing.TB, f *toolstest.Fixture, who tools.Caller) int {
	tb.Helper()
	want, err := store.ReadValue(tb.Context(), f.DB, func(tx *store.Tx) (outline, error) {
		c := f.Gate.Inspect(tx)
		c.Caller = who
		return plainOutline(c)
	})
	if err != nil {
		tb.Fatal(err)
	}
	if d := cmp.Diff(want, shownOutline(f, who), cmpopts.EquateEmpty()); d != "" {
		tb.Fatalf("the worklist of %s at %s (-evaluated +shown):\n%s", who.Label(), f.Now(), d)
	}
	return len(want.Tasks)
}

func shownOutline(f *toolstest.Fixture, who tools.Caller) outline {
	w := f.Do(who, "get_worklist", `{}`).(queue.Worklist)
	shown := outline{
		Owned:      tools.Convert(w.Owned, func(o queue.Owned) string { return o.ProductID }),
		Asked:      tools.Convert(w.Asked, func(a queue.Asked) string { return a.ProductID }),
		OwnedTotal: w.OwnedTotal,
		AskedTotal: w.AskedTotal,
		Counts:     w.Counts,
	}
	for len(w.Queue) > 0 {
		for _, t := range w.Queue {
			shown.Tasks = append(shown.Tasks, taskLine(t.AssessmentID, t.Kind, t.Since, t.Due, t.Overdue))
		}
		if len(shown.Tasks) >= w.Total {
			break
		}
		w = f.Do(who, "get_worklist", fmt.Sprintf(`{"offset": %d}`, len(shown.Tasks))).(queue.Worklist)
	}
	return shown
}
