package portfolio

import (
	"maps"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// FilterFrom takes the values of a question that a [Filter] can apply.
func FilterFrom(q *question.Question) Filter {
	b := &filterBuilder{q: q}
	b.takeAssignee()
	b.Owner = b.not.Take(q, "owner", question.Person)
	b.Type = b.not.Take(q, "type", question.Type)
	b.Environment = b.not.Take(q, "environment", question.Environment)
	b.Label = b.not.TakeLabel(q)
	if b.Owner == "" && q.Says("i owe, i still owe, am i missing") {
		b.Owner = Me
	}
	if b.Owner != "" {
		q.CoverStates(question.Someones)
	}
	b.takeAnswers()
	b.takeService()
	b.takeEvidence()
	b.takeDates()
	b.takeSide()
	b.takeStage()
	b.takeStatus()
	b.takeFlags()
	b.Not = b.not
	return b.Filter
}

type filterBuilder struct {
	Filter
	q   *question.Question
	not question.Not
}

// takeAssignee takes a person who reviews and owns nothing: "what does Carol have?" is then about her assessments.
func (b *filterBuilder) takeAssignee() {
	if b.q.Says("own, owns, owned, owner") {
		return
	}
	if v, ok := b.q.TakeIf(func(v question.Value) bool { return v.OnlyReviews }); ok {
		b.Assignee = b.not.Set("assignee", v)
	}
}

func (b *filterBuilder) takeAnswers() {
	answers := b.q.TakeAnswers()
	if len(answers) == 0 {
		b.takeNegatedChoice()
		return
	}

	b.Answers = answers
	if b.q.Says("at intake") {
		b.q.CoverStates(question.Intake) // it is where the answers are given
	}
	isUnanswered := func(v question.Value) bool { return v.IsState(question.Unanswered) && !v.Negated }
	if _, ok := b.q.TakeIf(isUnanswered); ok {
		for field := range answers {
			answers[field] = ""
		}
	}
}

// takeNegatedChoice is for "not regulated". It must be the only answer, since "not" inverts all the answers as one.
func (b *filterBuilder) takeNegatedChoice() {
	if v, ok := b.q.TakeEither(question.Answer); ok {
		b.Answers = rules.Answers{b.not.Set("answers", v): rules.Answer(v.Detail)}
	}
}

// takeDates takes a date only as a target date, which is the one date that a filter has.
func (b *filterBuilder) takeDates() {
	const aiming = "launch, launches, launching, ship, ships, shipping, landing, lands, live, releasing, aiming, " +
		"scheduled, slated, planned, meant, supposed"
	isAboutTargets := b.q.Says(aiming) || b.q.HasState(question.Due)
	if !isAboutTargets {
		b.q.CoverIf(func(v question.Value) bool { // "what is blocked today?"
			return v.Kind == question.Date && v.First == b.q.Today && v.Last == b.q.Today && !v.Negated
		})
		return
	}

	date := b.q.Take(question.Date)
	if date.Kind == "" {
		return
	}
	otherEnd, _ := b.q.TakeIf(func(v question.Value) bool { // "after March 1 but before May"
		return v.Kind == question.Date && !v.Negated && (v.First == "" || date.First == "") &&
			(v.Last == "" || date.Last == "")
	})
	b.DueAfter = addDays(date.First+otherEnd.First, -1)
	b.DueBefore = addDays(date.Last+otherEnd.Last, 1)
	b.q.CoverStates(question.Due, question.Required, question.SignedOff) // it is the sign-off that is due
}

// addDays returns "" for no day.
func addDays(day string, n int) string {
	parsed, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return ""
	}
	return parsed.AddDate(0, 0, n).Format(time.DateOnly)
}

func (b *filterBuilder) takeSide() {
	side, ok := b.q.TakeState(question.OnSecurity, question.OnTeam)
	// "Where is security the one holding things up?"
	isWaiting := b.q.Says("sitting, waiting, wait, ball") || b.q.HasState(question.Blocked)
	namesSecurity := b.q.Says("security, reviewer, reviewers") && !b.q.Says("security review, security blockers")
	if !ok && isWaiting && namesSecurity {
		side.Name = question.OnSecurity
		ok = true
	}
	// "What is Dana holding up?"
	if !ok && b.Owner != "" && isHeldUpByOwner(b.q) {
		side.Name = question.OnTeam
		ok = true
	}
	if !ok {
		return
	}
	b.not.Set("waiting_on", side)
	b.WaitingOn = rules.Team
	if side.Name == question.OnSecurity {
		b.WaitingOn = rules.Security
	}
	if !side.Negated {
		b.q.CoverStates(question.Blocked) // to wait is to have a blocker
	}
}

func isHeldUpByOwner(q *question.Question) bool {
	return slices.ContainsFunc(q.All(question.Person), func(v question.Value) bool {
		isWaitedFor := q.WordAt(v.From-2).Is("waiting") && q.WordAt(v.From-1).Is("on for")
		return !v.Negated && (isWaitedFor || q.WordAt(v.To).Is("holding"))
	})
}

var (
	stageOfState = map[string]rules.Stage{
		question.Intake:       rules.StageIntake,
		question.ReadyToStart: rules.StageReady,
		question.Testing:      rules.StageTesting,
		question.SignOffDue:   rules.StageSignOffDue,
		question.AtRisk:       rules.StageAtRisk,
		question.Retired:      rules.StageRetired,
	}
	statusOfState = map[string]rules.Status{
		question.Scoping:   rules.StatusScoping,
		question.Running:   rules.StatusInProgress,
		question.Complete:  rules.StatusComplete,
		question.Cancelled: rules.StatusCancelled,
	}
)

func (b *filterBuilder) takeStage() {
	if v, ok := b.q.TakeState(slices.Collect(maps.Keys(stageOfState))...); ok {
		b.Stage = stageOfState[b.not.Set("stage", v)]
	} else if v, ok := b.q.TakeIf(isShippable); ok {
		b.not.Set("stage", v)
		b.Stage = rules.StageSignedOff
	}

	ready, ok := b.q.TakeState(question.Ready)
	saysNoTesting := slices.ContainsFunc(b.q.Left(), func(v question.Value) bool {
		return v.Kind == question.Service && v.Name == question.Any && v.Negated
	})
	isUnstarted := func(v question.Value) bool { return v.IsState(question.Started) && (v.Negated || saysNoTesting) }
	switch {
	case !ok:
	case ready.Negated:
		b.Readiness = readiness.NotReady
	case b.Stage == "" && slices.ContainsFunc(b.q.Left(), isUnstarted):
		b.q.CoverIf(func(v question.Value) bool { return isUnstarted(v) || v.Name == question.Any })
		b.Stage = rules.StageReady
	default:
		b.Readiness = readiness.Ready
	}
}

// isShippable is true of "safe to ship". That leaves out a sign-off that is at risk, which "signed off" does not.
func isShippable(v question.Value) bool {
	words := strings.ToLower(v.Title)
	return v.IsState(question.SignedOff) && (strings.Contains(words, "ship") || strings.Contains(words, "release"))
}

func (b *filterBuilder) takeStatus() {
	if b.q.Says("running on, running in, running with") {
		b.q.CoverStates(question.Running) // in "running on AWS", it is not the assessment that runs
	}
	if v, ok := b.q.TakeIf(b.isStatus); ok {
		b.Status = statusOfState[b.not.Set("status", v)]
	} else if v, ok := b.q.TakeState(question.Assessed); ok {
		v.Negated = !v.Negated
		b.not.Set("status", v)
		b.Status = None
	}
}

// isStatus reports whether a state is said of the assessment. Beside another state, "done" may be said of anything.
func (b *filterBuilder) isStatus(v question.Value) bool {
	isVague := v.Name == question.Complete && (len(b.q.All(question.State)) > 1 || b.q.Says("pass"))
	return v.Kind == question.State && statusOfState[v.Name] != "" && !isVague
}

func (b *filterBuilder) takeFlags() {
	take := func(state string) *bool {
		v, ok := b.q.TakeState(state)
		if !ok {
			return nil
		}
		return new(!v.Negated)
	}
	b.Blocked = take(question.Blocked)
	b.Overdue = take(question.Overdue)
	if b.Assignee != "" { // a reviewer is late with tasks, and not with a target date
		b.ReviewOverdue, b.Overdue = b.Overdue, nil
	}
	if b.Stage == rules.StageAtRisk && !slices.Contains(b.not, "stage") {
		b.q.CoverStates(question.SignedOff)
	}
	b.SignedOff = take(question.SignedOff)
	b.Waived = take(question.Waived)
	b.Vulnerable = take(question.Vulnerable)
	b.Unanswered = take(question.Unanswered)
	if b.Unanswered != nil {
		b.q.CoverStates(question.Questions)
	}
}
