package assessment

import (
	_ "embed"

	"prodsec/tools"
)

var readinessCues = tools.Cues{
	Topic: "the readiness", Examples: checkAssessmentReadinessExamples, Covers: []string{"get_blockers", "get_assessment_status", "get_evidence_status"}, Core: true,
	Sure: "ready, readiness, good to go, green light, verdict, missing, owe, required, require, mandatory, scoped, in scope, apply, rule, " +
		"need ... {service}, need ... {evidence}, why ... {service}, how come, what ... need, which ... need, need ... testing, " +
		"can ... start, can ... begin, can ... kick off, good to start, all set, go or no go, next step, to do next, can ... ship, assessment ... opened, waiver, waived, exception, signed off, sign off, unanswered, open questions, " +
		"question ... skip, question ... answer, which questions, test ... come from, to dos, have to do, justification, justify, cleared, not have to, still need, kinds of test, what testing, which testing, what security testing, which security testing, reason ... {service}, why ... {evidence} ... need, outstanding, lacking, short",
	Likely: "need, necessary, compulsory, optional, have to, must, paperwork, checklist, gaps, trigger, exempt, requirement, provide, supply, expect, from us",
	Faint:  "{product}, why, explain",
}

var statusCues = tools.Cues{
	Topic: "the status", Examples: getAssessmentStatusExamples, Core: true,
	Sure: "status, progress, {service} findings, {service} results, findings ... {service}, how far, far along, further along, percent, percentage, halfway, target date, due, deadline, overdue, " +
		"how ... going, how ... doing, is going, review ... going, coming along, running, not started, {service} ... done, {service} ... pass, {service} ... fail, " +
		"{service} ... finished, {service} ... complete, {service} ... start, test ... completed, test ... finished, test ... done, " +
		"test ... left, test ... remaining, scan ... stand, open or closed, still open, out of intake, still in intake, in scoping, stage, phase, update on, where ... stand, where are we, where ... at, how ... looking, tldr, one liner, summarise, summarize, open assessment, underway, on track, cancelled",
	Likely: "{service}, done, finished, complete, passed, failed, started, going, state, target, remaining, eta, closed, latest",
	Faint:  "test, scan, service, assessment, far, result",
}

var blockerCues = tools.Cues{
	Topic: "the blockers", Examples: getBlockersExamples,
	Sure: "blocker, roadblock, impediment, blocking, blocked, unblock, stuck, holding up, holding ... back, held up, holdup, hold up, in the way, stopping, " +
		"waiting on, waiting for, what ... wrong, whose court, our court, whose turn, stalled, bottleneck, not moving",
	Likely: "problem, issue, delay, red, obstacle, slow, ball",
}

var assessmentCues = tools.Cues{
	Topic: "the whole assessment", Examples: getAssessmentExamples,
	Sure: "before ... sign off, before ... signed off, between ... sign off, standing between, for sign off, can ... be signed off, from ... sign off, left ... sign, " +
		"pending waiver, waiver ... pending, waiver request, waiver ... undecided, waiver ... decided, decided on, full details, full report, full record, dump everything, review {product}, assessment {product}, " +
		"everything on, everything about, full picture, whole assessment, full assessment",
	Likely: "left, rundown, overview, summary",
}

var assessmentListCues = tools.Cues{
	Topic: "all assessments", Examples: listAssessmentsExamples,
	Sure:   "assessments, asm ids, asm numbers, reviews ... open, open reviews, in flight, reviews ... progress",
	Likely: "reviews, ongoing, underway",
}

var openCues = tools.Cues{Sure: "open ... assessment, start ... assessment, create, kick off, begin ... assessment, open ... for, spin up", Likely: "new assessment"}

var statusSetCues = tools.Cues{Sure: "cancel, leave, set, move, put, mark, pause, close, hold off", Likely: "scoping, in progress"}

//go:embed examples/check_assessment_readiness.txt
var checkAssessmentReadinessExamples string

//go:embed examples/get_assessment_status.txt
var getAssessmentStatusExamples string

//go:embed examples/get_blockers.txt
var getBlockersExamples string

//go:embed examples/get_assessment.txt
var getAssessmentExamples string

//go:embed examples/list_assessments.txt
var listAssessmentsExamples string
