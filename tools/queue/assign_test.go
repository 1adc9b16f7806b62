package queue_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

var carol = SecondReviewer

func assign(f *Fixture, who tools.Caller, product, to string) {
	f.Do(who, "assign_assessment", `{"assessment_id": "`+product+`", "to": "`+to+`"}`)
}

// assigneeOf returns who has CloudSync Pro's assessment.
func assigneeOf(f *Fixture) string { return f.Readiness("PROD-001").Assignee.ID() }

func submitModel(f *Fixture, who tools.Caller, product string) {
	f.Do(who, "submit_evidence", `{"product_id": "`+product+`", "evidence_type": "threat_model", "text": "New"}`)
}

func listed(f *Fixture, who tools.Caller, filter string) []string {
	var ids []string
	for _, m := range f.Do(who, "list_assessments", filter).(assessment.List).Assessments {
		ids = append(ids, m.ProductID)
	}
	slices.Sort(ids)
	return ids
}

func TestWhoMayHaveAnAssessment(t *testing.T) {
	f := Sample(t)
	for _, to := range []string{"member@example.com", "Carol", ""} {
		f.Refused(tools.Invalid, Reviewer, "assign_assessment", `{"assessment_id": "PROD-001", "to": "`+to+`"}`)
	}
	owner := Person("alice", tools.Reviewer)
	f.Refused(tools.Invalid, owner, "assign_assessment", `{"assessment_id": "PROD-001", "to": "me"}`)
	Same(t, "after the refusals", assigneeOf(f), "")

	f.Settings.AllowSelfApproval = true
	f.Configure(f.Settings)
	assign(f, owner, "PROD-001", "me")
	Same(t, "with self-approval", assigneeOf(f), "alice@example.com")
}

func TestOfTwoWhoTakeItTheFirstKeepsIt(t *testing.T) {
	f := Sample(t)
	const take = `{"assessment_id": "ASM-001", "to": "me", "if_unassigned": true}`
	f.Do(carol, "assign_assessment", take)
	f.Do(carol, "assign_assessment", take)
	f.Refused(tools.Conflict, Reviewer, "assign_assessment", take)
	Same(t, "assignee", assigneeOf(f), "carol@example.com")
}

func TestTakingItLeavesACardsButtonsWorking(t *testing.T) {
	f := Sample(t)
	seen := f.Do(Reviewer, "get_assessment", `{"assessment_id": "ASM-001"}`).(assessment.Assessment).Token
	assign(f, Reviewer, "ASM-001", "me")
	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "ASM-001", "status": "blocked", "seen": "`+seen+`"}`)
}

func TestNewsGoesToTheAssigneeAlone(t *testing.T) {
	f := Sample(t)
	assign(f, carol, "PROD-001", "me")
	submitModel(f, Alice, "PROD-001")
	batch := gather(t, f, rules.Security)
	Same(t, "the assignee", toldOf(f, carol, batch), []string{"ASM-001 review_evidence"})
	Same(t, "another reviewer", toldOf(f, Reviewer, batch), nil)

	assign(f, carol, "PROD-001", "none")
	batch = gather(t, f, rules.Security)
	Same(t, "once nobody has it", slices.Contains(toldOf(f, Reviewer, batch), "ASM-001 review_evidence"), true)
	Same(t, "who gave it back", toldOf(f, carol, batch), nil)
}

func TestOnlyTheLastOfSeveralAssigneesHears(t *testing.T) {
	f := Sample(t)
	assign(f, Admin, "PROD-003", "riley@example.com")
	assign(f, Admin, "PROD-003", "carol@example.com")
	batch := gather(t, f, rules.Security)
	Same(t, "the first", f.Do(Reviewer, "get_news", batch).(queue.News).IsEmpty(), true)
	f.GoldenCall(carol, "get_news", batch, "handed")

	assign(f, Admin, "PROD-003", "carol@example.com")
	Same(t, "assigned again", f.Do(carol, "get_news", gather(t, f, rules.Security)).(queue.News).IsEmpty(), true)
}

func TestWhoeverLosesAssessmentsHearsOnce(t *testing.T) {
	f := Sample(t)
	for _, product := range []string{"PROD-001", "PROD-003", "PROD-005", "PROD-010"} {
		assign(f, carol, product, "me")
	}
	assign(f, Reviewer, "PROD-001", "me")
	f.Do(Reviewer, "retire_product", `{"product_id": "PROD-003", "reason": "Shut down"}`)
	assign(f, carol, "PROD-005", "riley@example.com") // her own act
	assign(f, Reviewer, "PROD-010", "me")
	assign(f, carol, "PROD-010", "me") // she has it again

	batch := gather(t, f, rules.Security)
	Same(t, "lost", f.Do(carol, "get_news", batch).(queue.News).LostTotal, 2)
	f.GoldenCall(carol, "get_news", batch, "lost")
	Same(t, "an owner's share", f.Do(Alice, "get_news", batch).(queue.News).IsEmpty(), true)
}

func TestTheWorklistHasMineThenUnassigned(t *testing.T) {
	f := Sample(t)
	before := f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist)
	first, last := before.Queue[0].AssessmentID, before.Queue[len(before.Queue)-1].AssessmentID
	assign(f, Reviewer, last, "me")
	assign(f, carol, first, "me")

	after := f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist)
	Same(t, "first", after.Queue[0].AssessmentID, last)
	Same(t, "all", after.Counts.Mine+after.Counts.Unassigned+after.Counts.Others, before.Total)
	isCarols := func(t queue.Task) bool { return t.AssessmentID == first }
	Same(t, "has Carol's", slices.ContainsFunc(after.Queue, isCarols), false)
	mine := f.Do(Reviewer, "get_worklist", `{"mine": true}`).(queue.Worklist)
	Same(t, "mine", mine.Total, after.Counts.Mine)
}

func TestListByAssignee(t *testing.T) {
	f := Sample(t)
	open := listed(f, Member, `{"assignee": "none"}`)
	assign(f, carol, "PROD-001", "me")
	assign(f, Reviewer, "PROD-003", "me")
	Same(t, "Carol's", listed(f, Member, `{"assignee": "carol@example.com"}`), []string{"PROD-001"})
	Same(t, "mine", listed(f, Reviewer, `{"assignee": "me"}`), []string{"PROD-003"})
	Same(t, "the others'", listed(f, Reviewer, `{"assignee": "others"}`), []string{"PROD-001"})
	Same(t, "who has nothing", listed(f, Admin, `{"assignee": "me"}`), nil)
	Same(t, "unassigned", listed(f, Member, `{"assignee": "none"}`), open[2:])
	f.Refused(tools.NotFound, Member, "list_assessments", `{"assignee": "Zebedee"}`)

	f.Do(carol, "update_assessment_status", `{"assessment_id": "PROD-001", "status": "cancelled"}`)
	Same(t, "once it is closed", listed(f, carol, `{"assignee": "me"}`), nil)
	Same(t, "closed ones", listed(f, carol, `{"assignee": "me", "status": "cancelled"}`), []string{"PROD-001"})
}

func TestALaterVersionKeepsTheAssignee(t *testing.T) {
	f := Sample(t)
	assign(f, carol, "PROD-001", "me")
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "9.0"}`)
	submitModel(f, Alice, "PROD-001")
	Same(t, "version", f.Readiness("PROD-001").Version, "9.0")
	Same(t, "assignee", assigneeOf(f), "carol@example.com")

	f.Do(Admin, "save_product", `{"product_id": "PROD-001", "owners": ["carol@example.com"]}`)
	Same(t, "once she owns it", listed(f, carol, `{"assignee": "me"}`), nil)
	Same(t, "the others hear", len(toldOf(f, Reviewer, gather(t, f, rules.Security))) > 0, true)
}

func TestAFaultOfTheDirectoryUnassignsNobody(t *testing.T) {
	f := Sample(t)
	assign(f, carol, "PROD-001", "me")
	fault := errors.New("no answer")
	broken := func(_ context.Context, who rules.Person) (rules.Person, tools.Role, error) {
		return who, tools.Outsider, fault
	}
	Same(t, "fails", errors.Is(queue.CheckAssignees(t.Context(), f.DB, f.Gate, broken), fault), true)
	Same(t, "assignee", assigneeOf(f), "carol@example.com")
}

func TestAssignmentCards(t *testing.T) {
	f := Sample(t)
	const handOn = `{"assessment_id": "PROD-001", "to": "carol@example.com"}`
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "assign", About: []string{"ASM-001"}})
	f.GoldenProposal(Reviewer, "assign_assessment", handOn)
	f.GoldenCall(Reviewer, "assign_assessment", handOn)
	f.GoldenCall(Member, "list_assessments", `{"assignee": "carol@example.com"}`, "assignee")
}
