package queue_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/queue"
	"prodsec/tools/readiness"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// dueOf says when the first task of a kind in the reviewer's queue is due. It is empty if there is none.
func dueOf(f *Fixture, kind store.TaskKind) string {
	for _, task := range f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist).Queue {
		switch {
		case task.Kind != kind:
		case task.Stopped:
			return "stopped"
		case task.Overdue:
			return "overdue " + readiness.DueDay(f.Layout(), task.Due)
		default:
			return readiness.DueDay(f.Layout(), task.Due)
		}
	}
	return ""
}

func read[T any](t *testing.T, f *Fixture, load func(*store.Tx) (T, error)) T {
	t.Helper()
	value, err := store.ReadValue(t.Context(), f.DB, load)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// ended describes the tasks that have ended so far.
func ended(t *testing.T, f *Fixture) []string {
	t.Helper()
	var lines []string
	for _, task := range read(t, f, func(tx *store.Tx) ([]store.TaskTime, error) {
		return tx.TasksEnded(Start, tx.Now.Add(time.Second))
	}) {
		lines = append(lines, fmt.Sprint(task.Kind, " ", task.Outcome, " in time: ", task.EndedInTime()))
	}
	slices.Sort(lines)
	return lines
}

// turns describes whose turn it has been, and for how many days.
func turns(t *testing.T, f *Fixture) []string {
	t.Helper()
	all := read(t, f, func(tx *store.Tx) ([]store.TurnTime, error) { return tx.TurnTimes(tx.Now.Add(time.Second)) })
	slices.SortFunc(all, func(a, b store.TurnTime) int { return a.Since.Compare(b.Since) })
	var lines []string
	for _, turn := range all {
		if turn.Until.IsZero() {
			lines = append(lines, string(turn.Party))
		} else {
			lines = append(lines, fmt.Sprint(turn.Party, " ", int(turn.Until.Sub(turn.Since)/rules.Day)))
		}
	}
	return lines
}

func TestTheClockRunsOnlyWhileSecurityHasATask(t *testing.T) {
	f := Empty(t)
	submitModel(f, Bob, register(f))
	f.Advance(3*rules.Day + 15*time.Hour)
	Same(t, "late on Thursday", dueOf(f, store.TaskEvidence), "Thu 7 Jan")
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-001", "decision": "reject", "reason": "Empty"}`)

	f.Advance(14 * rules.Day)
	Same(t, "while the team must act", listed(f, Member, `{"review_overdue": true}`), nil)
	submitModel(f, Bob, "Kiosk")
	Same(t, "a new task", dueOf(f, store.TaskEvidence), "Tue 26 Jan")
	f.Advance(6 * rules.Day)
	Same(t, "then", dueOf(f, store.TaskEvidence), "overdue Tue 26 Jan")
	Same(t, "listed", listed(f, Member, `{"review_overdue": true}`), []string{"PROD-001"})
	f.GoldenCall(Member, "list_assessments", `{"overdue": true}`, "late")

	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-002", "decision": "accept"}`)
	Same(t, "tasks", ended(t, f), []string{"review_evidence done in time: false", "review_evidence done in time: true"})
	Same(t, "turns", turns(t, f), []string{"security 3", "team 14", "security 6", "team"})
}

func TestANewPolicyLeavesTheDueTimesThatWereGiven(t *testing.T) {
	f := Empty(t)
	submitModel(f, Bob, register(f))
	f.Gate.SetPolicy(Policy(t, string(config.DefaultPolicy)+"\nreview_within_days: 10\n"))
	f.Do(Bob, "request_review", `{"product_id": "Kiosk"}`)
	Same(t, "the earlier task", dueOf(f, store.TaskEvidence), "Thu 7 Jan")
	Same(t, "the later task", dueOf(f, store.TaskRequest), "Mon 18 Jan")

	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "Kiosk", "status": "cancelled"}`)
	dropped := []string{"answer_request dropped in time: true", "review_evidence dropped in time: true"}
	Same(t, "tasks", ended(t, f), dropped)
	Same(t, "turns", turns(t, f), []string{"security 0"})
}

func TestANewerUploadDoesNotRestartTheClock(t *testing.T) {
	f := Empty(t)
	register(f)
	const upload = `{"product_id": "Kiosk", "evidence_type": "sbom", "file_id": "FILE_ID", "scope": "app"}`
	for day := range 5 {
		bom := scatest.SBOM(fmt.Sprintf("pkg:npm/parser@1.0.%d", day))
		if call := f.TryFile(Bob, "submit_evidence", upload, "bom.json", bom); call.Refusal != nil {
			t.Fatal(call.Refusal)
		}
		f.Advance(rules.Day)
	}
	Same(t, "due", dueOf(f, store.TaskEvidence), "overdue Thu 7 Jan")
	Same(t, "ended", ended(t, f), nil)
}

func TestTimeAloneEndsATask(t *testing.T) {
	f := Empty(t)
	submitModel(f, Bob, register(f))
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-001", "decision": "accept"}`)
	f.RequestWaiver(Bob, "Kiosk", "architecture_diagram", "2027-01-05")
	f.Advance(2 * rules.Day)

	var records []int
	for range 2 {
		if err := queue.CheckClocks(t.Context(), f.DB, f.Gate); err != nil {
			t.Fatal(err)
		}
		records = append(records, len(f.Audit()))
	}
	Same(t, "tasks", ended(t, f), []string{"decide_waiver dropped in time: true", "review_evidence done in time: true"})
	Same(t, "a quiet check's audit records", records[1]-records[0], 0)
}

func TestAnUpdateOfARunningTestStartsItsClockAgain(t *testing.T) {
	f := Sample(t)
	assign(f, Reviewer, "PROD-001", "me")
	const running = `{"product_id": "PROD-001", "service": "SBOM Review", "status": "running"}`
	f.Do(Reviewer, "update_service_status", running)
	Same(t, "at first", dueOf(f, store.TaskFinish), "Thu 7 Jan")
	f.Advance(2 * rules.Day)
	f.Do(Reviewer, "update_service_status", running)
	Same(t, "after the update", dueOf(f, store.TaskFinish), "Mon 11 Jan")
}

func TestOverdueCard(t *testing.T) {
	f := Sample(t)
	assign(f, carol, "PROD-001", "me")
	submitModel(f, Alice, "PROD-001")
	f.Advance(4 * rules.Day)
	err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.MarkOverdueTold()
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	f.GoldenCall(Admin, "get_overdue_news", `{"told_at": "2027-01-08T08:00:00Z"}`)
}
