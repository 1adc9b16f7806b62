package store

// A TaskKind says what a reviewer has to do.
type TaskKind string

// The kinds of task.
const (
	// TaskEvidence is about the id of a piece of evidence.
	TaskEvidence TaskKind = "review_evidence"
	TaskCarried  TaskKind = "review_carried_evidence"
	// TaskWaiver is about the id of a waiver.
	TaskWaiver  TaskKind = "decide_waiver"
	TaskStart   TaskKind = "start_testing"
	TaskFinish  TaskKind = "finish_testing"
	TaskSignOff TaskKind = "sign_off"
	// TaskRetest is for the test findings that a team reports as fixed.
	TaskRetest TaskKind = "retest"
	// TaskSuppressions is for the test findings that a report proposes to ignore.
	TaskSuppressions TaskKind = "decide_suppressions"
	// TaskPatch is for a version that needs only the approval of a patch release.
	TaskPatch TaskKind = "approve_patch"
	// TaskLeftBehind is for an assessment that never began, of a version that is no longer current.
	TaskLeftBehind TaskKind = "left_behind"
	// TaskRequest is for a team that has asked for a review, or for help.
	TaskRequest TaskKind = "answer_request"
	// TaskAnswer is for a question from the team. It is about the id of the conversation.
	TaskAnswer TaskKind = "answer_question"
	// TaskBlocker is for any other blocker that waits on security. It is about what the blocker is about.
	TaskBlocker TaskKind = "blocker"
)

// EveryTask is the kind in a notice of an assessment that has changed hands. It stands for all of its tasks.
const EveryTask TaskKind = "every_task"

// NoTask is the kind in a notice for a reviewer who no longer has an assessment, because of someone else's act.
const NoTask TaskKind = "no_task"

// A TaskID names one task in security's queue. Tasks are not stored: they are computed from an assessment's facts.
type TaskID struct {
	AssessmentID string
	Kind         TaskKind
	// About is empty for a kind of which an assessment has only one.
	About string
}
