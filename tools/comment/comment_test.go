package comment_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/comment"
	"prodsec/tools/metrics"
	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

// carmen owns PROD-003, whose evidence EVD-008 awaits review.
var carmen = Person("carmen", tools.Member)

// say adds a comment to PROD-003. more are pairs of an argument's name and its value.
func say(f *Fixture, who tools.Caller, text string, more ...string) comment.Sent {
	return f.Do(who, "add_comment", arguments(text, more...)).(comment.Sent)
}

func arguments(text string, more ...string) string {
	all := card.Args{"product_id": "PROD-003", "text": text}
	for i := 0; i < len(more); i += 2 {
		all[more[i]] = more[i+1]
	}
	return string(card.NewRequest("add_comment", all).Arguments)
}

func openQuestions(f *Fixture, product string) string {
	var turns []string
	for _, q := range f.Readiness(product).OpenQuestions {
		turns = append(turns, q.ID+" "+string(q.WaitingOn))
	}
	return strings.Join(turns, ", ")
}

func TestTurns(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, Reviewer, "Which region?")
	for _, step := range []struct {
		who  tools.Caller
		text string
		kind store.CommentKind
		turn rules.Party
	}{
		{Reviewer, "And which account?", store.CommentRemark, rules.Team},
		{carmen, "Frankfurt. Does that matter?", store.CommentAnswer, ""},
		{carmen, "Anything else?", store.CommentRemark, ""},
		{Reviewer, "Thanks, see https://example.com/?page=1", store.CommentRemark, ""},
		{Reviewer, "Is staging there too? It matters.", store.CommentQuestion, rules.Team},
		{carmen, "Yes", store.CommentAnswer, ""},
	} {
		sent := say(f, step.who, step.text, "reply_to", "cmt-001")
		Same(t, "the kind of "+step.text, sent.Comment.Kind, step.kind)
		Same(t, "the turn after "+step.text, sent.WaitingOn, step.turn)
	}
	Same(t, "open questions", openQuestions(f, "PROD-003"), "")
}

func TestCommentWithNoReplyToFindsItsConversation(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, Reviewer, "Which build is this?", "about", "evd-008")
	say(f, Reviewer, "When will it come?", "about", "Threat model")
	Same(
		t,
		"a second question about one thing",
		say(f, Admin, "Soon?", "about", "threat_model").Comment.Conversation,
		"CMT-002",
	)

	f.Refused(tools.Invalid, carmen, "add_comment", arguments("Build 12"))
	say(f, carmen, "Build 12", "about", "EVD-008")
	say(f, carmen, "May we use another tool?", "reply_to", "none")
	Same(t, "open questions", openQuestions(f, "PROD-003"), "CMT-002 team, CMT-005 security")

	say(f, carmen, "On Friday")
	say(f, Reviewer, "You may")
	Same(t, "open questions", openQuestions(f, "PROD-003"), "")
}

func TestQuestionChangesNoVerdict(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for _, product := range []string{"PROD-001", "PROD-002", "PROD-003", "PROD-007", "PROD-010"} {
		before := f.Readiness(product)
		f.Do(Reviewer, "add_comment", fmt.Sprintf(`{"product_id": %q, "text": "Which kraken?"}`, product))
		after := f.Readiness(product)
		Same(t, "questions of "+product, len(after.OpenQuestions), 1)

		public, err := json.Marshal(after)
		Same(t, "error", err, nil)
		Same(t, "the text is public", strings.Contains(string(public), "kraken"), false)
		after.OpenQuestions = nil
		after.ReviewDue = before.ReviewDue // the clock has stopped
		Same(t, "the report of "+product, after, before)
	}
}

// taskOf returns the reviewer's task of this kind in PROD-003.
func taskOf(t *testing.T, f *Fixture, kind store.TaskKind) queue.Task {
	t.Helper()
	for _, task := range f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist).Queue {
		if task.ProductID == "PROD-003" && task.Kind == kind {
			return task
		}
	}
	t.Fatalf("PROD-003 has no task to %s", kind)
	return queue.Task{}
}

func TestClockStopsOnlyWhileTheTeamMustAnswer(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, carmen, "May it be a diagram?")
	due := taskOf(t, f, store.TaskAnswer).Due
	Same(t, "the answer is due", due, rules.AddWorkingDays(Start, 3, f.Settings.Zone))

	say(f, Reviewer, "Which build is this?", "reply_to", "none")
	f.Advance(7 * rules.Day)
	Same(t, "the review is stopped", taskOf(t, f, store.TaskEvidence).Stopped, true)
	say(f, carmen, "Build 12")
	Same(t, "the review is stopped after the answer", taskOf(t, f, store.TaskEvidence).Stopped, false)
	Same(t, "the answer is due a week later", taskOf(t, f, store.TaskAnswer).Due, due.Add(7*rules.Day))
}

func TestClosingAnAssessmentDropsOnlySecuritysQuestions(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Reviewer, "add_comment", `{"product_id": "PROD-010", "text": "Which region?"}`)
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	Same(t, "after the sign-off", openQuestions(f, "PROD-010"), "")

	say(f, Reviewer, "Which region?")
	say(f, carmen, "What now?", "reply_to", "none")
	f.Do(
		Reviewer,
		"update_assessment_status",
		`{"assessment_id": "ASM-002", "status": "cancelled", "reason": "Dropped"}`,
	)
	Same(t, "after the cancellation", openQuestions(f, "PROD-003"), "CMT-003 security")
}

func TestSecuritysQuestionFromBeforeAnAssessmentEndsWithIt(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Bob, "save_product", `{"name": "Kiosk"}`)
	f.Do(Reviewer, "add_comment", `{"product_id": "Kiosk", "text": "Which region?"}`)
	f.Do(Bob, "create_assessment", `{"product_id": "Kiosk"}`)
	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "Kiosk", "status": "cancelled"}`)
	Same(t, "open questions", openQuestions(f, "Kiosk"), "")
}

func TestATeamsQuestionIsDueEvenIfItsAssessmentIsOver(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, carmen, "May it be a diagram?")
	say(f, Reviewer, "It may")
	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "ASM-002", "status": "cancelled"}`)
	Same(t, "thanks open one", say(f, carmen, "Thanks", "reply_to", "CMT-001").Opened, false)
	Same(t, "a question opens one", say(f, carmen, "What now?", "reply_to", "CMT-001").Opened, true)
	Same(t, "due", taskOf(t, f, store.TaskAnswer).Due, rules.AddWorkingDays(Start, 3, f.Settings.Zone))
}

func TestATeamsQuestionKeepsItsDueDateThroughACancellation(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, carmen, "May it be a diagram?")
	due := taskOf(t, f, store.TaskAnswer).Due
	tasks := func() (kinds []store.TaskKind) {
		for _, task := range f.Do(Reviewer, "get_worklist", `{}`).(queue.Worklist).Queue {
			if task.ProductID == "PROD-003" {
				kinds = append(kinds, task.Kind)
			}
		}
		return kinds
	}

	f.Advance(rules.Day)
	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "ASM-002", "status": "cancelled"}`)
	Same(t, "tasks", tasks(), []store.TaskKind{store.TaskAnswer})
	Same(t, "due", taskOf(t, f, store.TaskAnswer).Due, due)
	f.Do(Reviewer, "assign_assessment", `{"assessment_id": "ASM-002", "to": "me"}`)
	f.Advance(7 * rules.Day)
	Same(t, "overdue", taskOf(t, f, store.TaskAnswer).Overdue, true)

	say(f, Reviewer, "It may")
	Same(t, "tasks once it is answered", len(tasks()), 0)
	report := f.Do(Reviewer, "get_report", `{"from": "`+Start.Format(time.DateOnly)+`", "to": "`+
		f.Clock.Now().Format(time.DateOnly)+`"}`).(metrics.Report)
	Same(t, "reviews done", *report.ReviewsDone, 1)
}

func TestARetiredProductsQuestionWaitsForItsReturn(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	say(f, carmen, "May it be a diagram?")
	turn := func() rules.Party {
		return f.Do(carmen, "list_comments", `{"product_id": "PROD-003"}`).(comment.Comments).Conversations[0].WaitingOn
	}
	f.Do(Reviewer, "retire_product", `{"product_id": "PROD-003", "reason": "Shut down"}`)
	Same(t, "while it is retired", turn(), "")
	f.Refused(tools.Conflict, Reviewer, "add_comment", arguments("It may"))
	f.Do(Reviewer, "restore_product", `{"product_id": "PROD-003"}`)
	Same(t, "once it is back", turn(), rules.Security)
	Same(t, "its task", taskOf(t, f, store.TaskAnswer).Overdue, false)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Alice, "add_comment", `{"product_id": "PROD-001", "text": "When?"}`)
	f.Do(Reviewer, "add_finding", `{"product_id": "PROD-001", "service": "DAST", "title": "XSS", "severity": "low"}`)
	for _, ofAnother := range []string{"EVD-001", "ASM-001", "FND-001", "EVD-999", "FND-999"} {
		f.Refused(tools.NotFound, carmen, "add_comment", arguments("Why?", "about", ofAnother))
	}
	f.Refused(tools.NotFound, carmen, "add_comment", arguments("Now", "reply_to", "CMT-001"))
	f.Refused(tools.NotFound, carmen, "list_comments", `{"product_id": "PROD-003", "conversation": "CMT-001"}`)
	f.Refused(tools.NotFound, carmen, "close_question", `{"product_id": "PROD-003", "question_id": "CMT-001"}`)
	f.Refused(tools.Invalid, carmen, "add_comment", arguments("Why?", "about", "the weather"))
	f.Refused(tools.Invalid, carmen, "add_comment", arguments(" \n"))
	f.Refused(tools.Invalid, carmen, "add_comment", arguments(strings.Repeat("a ", 1501)))
	f.Refused(tools.Invalid, carmen, "add_comment", arguments("password: Zq8hunter2!x"))
	Same(t, "open questions", openQuestions(f, "PROD-003"), "")

	for range 10 {
		say(f, carmen, "Why?", "reply_to", "none")
	}
	f.Refused(tools.Conflict, carmen, "add_comment", arguments("Why?", "reply_to", "none"))
	const closing = `{"product_id": "PROD-003", "question_id": "CMT-002"}`
	f.Do(Reviewer, "close_question", closing)
	f.Refused(tools.Conflict, Reviewer, "close_question", closing)
	say(f, carmen, "Why?", "reply_to", "none")
}
