package httpapi_test

import (
	"fmt"
	"slices"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/queue"
	"prodsec/tools/sca/scatest"
)

// tasks lists the reviewers' tasks for the planner.
func (p pipeline) tasks() []queue.Task {
	p.TB.Helper()
	var tasks []queue.Task
	for {
		page := Decode[queue.Worklist](p.TB, p.Call("get_worklist", fmt.Sprintf(`{"offset": %d}`, len(tasks))))
		tasks = append(tasks, page.Queue...)
		if len(tasks) >= page.Total {
			return slices.DeleteFunc(tasks, func(t queue.Task) bool { return t.ProductID != "PROD-010" })
		}
	}
}

func (p pipeline) storedFiles() int {
	p.TB.Helper()
	files, err := store.ReadValue(p.TB.Context(), p.DB(), (*store.Tx).Files)
	if err != nil {
		p.TB.Fatal(err)
	}
	return len(files)
}

// runBuilds runs 200 builds, and counts the messages that they cause to the owner and to a reviewer.
// It pauses often enough for each of the first ten, and then every twentieth, to have a message of its own.
func (p pipeline) runBuilds(build func(n int)) (toOwner, toReviewer int) {
	p.TB.Helper()
	ownersBefore, reviewersBefore := p.countNotices(Bob), p.countNotices(Reviewer)
	for n := range 200 {
		build(n)
		if n < 10 || n%20 == 0 {
			p.countNotices(Bob)
		}
	}
	return p.countNotices(Bob) - ownersBefore, p.countNotices(Reviewer) - reviewersBefore
}

func TestANewVersionForEveryBuildMakesFewTasksAndMessages(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t), newLogger)
	filesBefore := p.storedFiles()
	toOwner, toReviewer := p.runBuilds(func(n int) {
		p.uploadSBOMOf(fmt.Sprint("6.0.1-build.", n), newLogger, fmt.Sprint("pkg:npm/app@1.0.", n))
	})
	Want(t, "messages to the owner", toOwner, 0)
	Want(t, "messages to a reviewer", toReviewer, 2)
	Want(t, "tasks", len(p.tasks()), 3)
	p.gate(p.version).Want(200, "")
	Want(t, "files, with those of the three open builds", p.storedFiles(), filesBefore+3)

	// What was put off comes a day later, in one message, and once.
	before := p.countNotices(Reviewer)
	p.Advance(rules.Day)
	p.ExpectNotice(Reviewer, "6.0.1-build.199", "It can be a patch release")
	p.Advance(rules.Day)
	Want(t, "later messages", p.countNotices(Reviewer), before+1)

	// A build that was set aside is taken up when its job runs again.
	const early = "6.0.1-build.7"
	p.gate(early).Want(409, "not_signed_off")
	p.uploadSBOMOf(early, newLogger, "pkg:npm/app@1.0.7")
	p.Call("approve_patch_release", `{"product_id": "PROD-010", "version": "`+early+`"}`)
	p.gate(early).Want(200, "")
	Want(t, "the record is whole", p.Verify().OK, true)
}

func TestEachReleaseIsAnnouncedOnceTheLastIsApproved(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t), newLogger)
	for n := 1; n <= 4; n++ {
		version := fmt.Sprint("6.0.", n)
		p.uploadSBOMOf(version, newLogger)
		p.ExpectNotice(Reviewer, "Route Planner "+version, "It can be a patch release")
		p.Call("approve_patch_release", `{"product_id": "PROD-010", "version": "`+version+`"}`)
	}
}

func TestABuildThatAPersonHasWorkedOnStaysOpen(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t).WithoutSlack(), newLogger)
	candidate := p.uploadSBOMOf("7.0", newLogger)
	p.CompleteServices("PROD-010", "SCA")
	for n := range 5 {
		p.uploadSBOMOf(fmt.Sprint("7.1-build.", n), newLogger)
	}
	p.Call("approve_patch_release", `{"product_id": "`+candidate.AssessmentID+`", "version": "7.0"}`)
	p.gate("7.0").Want(200, "")
}

func TestANewScopeForEveryBuildMakesFewTasksAndMessages(t *testing.T) {
	t.Parallel()
	p := released(newPlanner(t), newLogger)
	toOwner, toReviewer := p.runBuilds(func(n int) {
		p.Request(p.token, fmt.Sprint(backendUpload, "-", n), scatest.SBOM(newLogger)).Want(200, "")
		p.Request(p.token, fmt.Sprint(sastUpload, "&scope=build-", n), sarifReport()).Want(200, "")
	})
	Want(t, "messages to the owner", toOwner, 1)
	Want(t, "messages to a reviewer", toReviewer, 2)
	tasks := p.tasks()
	Want(t, "tasks", len(tasks), 1)
	Want(t, "SBOMs behind it", tasks[0].Behind, 199)
	p.gate(p.version).Want(409, "not_signed_off")

	p.Slash(Reviewer, "/prodsec", "review PROD-010", "Awaiting review")
	oldest := tasks[0].Submissions[0].ID
	p.Call("review_evidence", `{"evidence_id": "`+oldest+`", "decision": "retire_new", "reason": "x"}`)
	Want(t, "tasks once they are retired", len(p.tasks()), 0)
	p.gate(p.version).Want(200, "")
}

func TestAFlakyScannerMakesFewMessages(t *testing.T) {
	t.Parallel()
	for name, version := range map[string]string{"live": "6.0", "waiting for its approval": "6.0.1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := released(newPlanner(t), newLogger)
			p.uploadSBOMOf(version, newLogger)
			toOwner, toReviewer := p.runBuilds(func(n int) {
				found := [][]string{nil, {"db.go"}}[n%2]
				p.Request(p.token, sastUpload+"&version="+version, sarifReport(found...)).Want(200, "")
			})
			Want(t, "messages to the owner", toOwner, 2)
			if toReviewer > 1 {
				t.Errorf("%d more messages to a reviewer", toReviewer)
			}

			before := p.countNotices(Bob)
			p.Advance(rules.Day)
			Want(t, "messages to the owner a day later", p.countNotices(Bob), before+1)
		})
	}
}
