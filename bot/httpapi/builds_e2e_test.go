package httpapi_test

import (
	"fmt"
	"testing"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/queue"
)

// countNotices lets every notice be sent, and counts the user's direct messages.
func (p pipeline) countNotices(user string) int {
	p.TB.Helper()
	p.Advance(time.Minute)
	for _, party := range []rules.Party{rules.Team, rules.Security} {
		p.WaitFor("the notices to be sent", func() bool {
			oldest, err := store.ReadValue(p.TB.Context(), p.DB(), func(tx *store.Tx) (time.Time, error) {
				oldest, _, err := tx.UnsentNoticeTimes(party)
				return oldest, err
			})
			return err == nil && oldest.IsZero()
		})
	}
	p.Drain()
	return CountFunc(p.Settle(), func(m slacktest.Message) bool { return m.Channel == p.DM(user) })
}

func TestTwoHundredBuildsMakeOneTaskAndOneMessage(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t))
	ownersBefore := p.countNotices(Bob) // he has just been given the product
	filesBefore := p.Verify().Files
	build := func(from, to int) (lastID string) {
		for n := from; n < to; n++ {
			lastID = p.uploadSBOM(newLogger, fmt.Sprintf("pkg:npm/app@1.0.%d", n)).EvidenceID
			p.Request(p.token, "POST "+plannerRoutes+"results?service=SAST", sarifReport()).Want(200, "")
		}
		return lastID
	}
	tasks := func() (ids []string) {
		for _, task := range Decode[queue.Worklist](t, p.Call("get_worklist", `{}`)).Queue {
			if task.ProductID == "PROD-010" && len(task.Submissions) > 0 {
				ids = append(ids, task.Submissions[0].ID)
			}
		}
		return ids
	}

	// The one message names the upload that waits when it is sent.
	waiting := build(0, 100)
	p.ExpectNotice(Reviewer, "Route Planner", waiting)
	waiting = build(100, 200)
	Want(t, "tasks", fmt.Sprint(tasks()), "["+waiting+"]")
	Want(t, "messages to a reviewer", p.countNotices(Reviewer), 1)
	Want(t, "messages to the owner", p.countNotices(Bob), ownersBefore)
	Want(t, "files", p.Verify().Files, filesBefore+1)

	p.AcceptEvidence(waiting)
	build(200, 250)
	Want(t, "tasks once it is accepted", len(tasks()), 0)
	Want(t, "messages to a reviewer once it is accepted", p.countNotices(Reviewer), 1)
	Want(t, "messages to the owner once it is accepted", p.countNotices(Bob), ownersBefore)

	verification := p.Verify()
	Want(t, "faults and amendments", fmt.Sprint(verification.Faults, verification.Amended), "[] []")
	Want(t, "files once it is accepted", verification.Files, filesBefore+2)
}

func TestATrustedSBOMIsNewsOnlyWhenItChangesWhoMustAct(t *testing.T) {
	t.Parallel()
	p := servePipeline(newPlanner(t))
	p.AcceptEvidence(p.uploadSBOM(newLogger).EvidenceID)
	toOwner, toReviewer := p.countNotices(Bob), p.countNotices(Reviewer)

	for _, logger := range []string{oldLogger, newLogger} {
		for n := range 3 {
			p.uploadSBOM(logger, fmt.Sprintf("pkg:npm/app@1.0.%d", n))
			Want(t, "messages to the owner", p.countNotices(Bob), toOwner+1)
		}
	}
	Want(t, "messages to a reviewer", p.countNotices(Reviewer), toReviewer+1)
}
