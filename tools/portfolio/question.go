package portfolio

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools/question"
)

// FilterFrom takes the values of a question that a [Filter] can apply.
func FilterFrom(q *question.Question) Filter {
	b := &filterBuilder{q: q}
	b.Owner = b.not.Take(q, "owner", question.Person)
	b.Type = b.not.Take(q, "type", question.Type)
	b.Environment = b.not.Take(q, "environment", question.Environment)
	if b.Owner == "" && q.Says("i owe", "i still owe", "am i missing") {
		b.Owner = Me
	}
	b.takeAnswers()
	b.takeService()
	b.takeEvidence()
	b.takeDates()
	b.takeSide()
	b.takeStage()
	b.takeFlags()
	b.Not = b.not
	return b.Filter
}

type filterBuilder struct {
	Filter
	q   *question.Question
	not question.Not
}

func (b *filterBuilder) takeAnswers() {
	answers := b.q.TakeAnswers()
	if len(answers) == 0 {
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

// takePair takes a service or a type of evidence, and the nearest of the states that can be said of it.
// A negation of either negates the pair, as in "has had no DAST done". If there is no state, its name is empty.
// A word such as "testing" or "evidence", which names no one requirement, is taken only with a state.
func (b *filterBuilder) takePair(kind question.Kind, states ...string) (name string, state question.Value) {
	left := b.q.Left()
	at := slices.IndexFunc(left, func(v question.Value) bool { return v.Kind == kind && v.Name != question.Any })
	if at < 0 {
		at = slices.IndexFunc(left, func(v question.Value) bool { return v.Kind == kind })
	}
	if at < 0 || len(left[at].Options) > 0 {
		return "", question.Value{}
	}
	subject := left[at]

	const farthest = 7
	nearest := farthest
	for _, v := range left {
		distance := wordsBetween(v, subject)
		if v.IsEarlier() != subject.IsEarlier() {
			distance = farthest - 1
		}
		switch {
		case distance > farthest:
		case v.IsState(question.Required) && !v.Negated:
			distance = farthest // any other state says more, as in "needs DAST and has not started it"
		case v.IsState(question.Required, question.Missing) && !v.IsEarlier():
			distance = -1 // the verb after it says less, as in "still needs to finish DAST"
		}
		// In "blocked products that need DAST", it is not DAST that is blocked.
		isOfProduct := v.IsState(question.Blocked) && v.From < subject.From && distance > 1 && !subject.IsEarlier()
		if v.IsState(states...) && distance <= nearest && !isOfProduct && !isOfOtherRequirement(v, subject, left) {
			state = v
			nearest = distance
		}
	}
	// To have begun or finished "testing" is not to have begun or finished some one service.
	isOfAllTesting := kind == question.Service && state.IsState(question.Started, question.Complete)
	if subject.Name == question.Any && (state.Name == "" || isOfAllTesting) {
		return "", question.Value{}
	}

	b.q.CoverIf(func(v question.Value) bool {
		isSubject := v.Kind == kind && (v.From == subject.From || v.Name == question.Any && !v.Negated)
		return isSubject || v.Kind == question.State && v.Name == state.Name && v.From == state.From
	})
	state.Negated = state.Negated != subject.Negated
	if state.Name == "" && state.Negated && b.q.Says("skip", "skips") {
		state.Kind = question.State
		state.Name = question.Required
	}
	if state.IsState(question.Required, question.Missing) {
		b.q.CoverIf(func(v question.Value) bool {
			isBetween := state.From < v.From && v.From < subject.From
			return isBetween && v.IsState(question.Submitted, question.Complete) && !v.Negated
		})
	}
	if state.Name != question.Required {
		b.q.CoverStates(question.Required)
	}
	return subject.Name, state
}

func wordsBetween(a, b question.Value) int { return max(a.From-b.To, b.From-a.To) }

// isOfOtherRequirement reports whether a state stands nearer to another requirement than to subject.
func isOfOtherRequirement(state, subject question.Value, values []question.Value) bool {
	return slices.ContainsFunc(values, func(v question.Value) bool {
		isRequirement := (v.Kind == question.Service || v.Kind == question.Evidence) && v.Name != question.Any
		return isRequirement && v.Kind != subject.Kind && wordsBetween(state, v) < wordsBetween(state, subject)
	})
}

func (b *filterBuilder) takeService() {
	name, state := b.takePair(question.Service, question.Required, question.Started, question.Running,
		question.Blocked, question.Failed, question.Complete, question.Waived, question.Missing, question.Pending,
		question.Open)
	if name != question.Any {
		b.Service = name
	}

	switch state.Name {
	case "":
		if state.Negated { // "has had no DAST"
			b.setServiceStatus(rules.ServiceComplete, true)
		}
	case question.Required:
		b.not.Set("service", state)
	case question.Started:
		b.setServiceStatus(rules.ServiceNotStarted, !state.Negated)
	case question.Missing, question.Pending, question.Open:
		b.setServiceStatus(rules.ServiceComplete, !state.Negated)
	default:
		b.setServiceStatus(rules.ServiceStatus(state.Name), state.Negated)
	}
}

func (b *filterBuilder) setServiceStatus(status rules.ServiceStatus, negated bool) {
	b.ServiceStatus = status
	b.not.Set("service_status", question.Value{Negated: negated})
}

func (b *filterBuilder) takeEvidence() {
	name, state := b.takePair(question.Evidence, question.Required, question.Missing, question.Submitted,
		question.Pending, question.Accepted, question.Rejected, question.Expired, question.Waived, question.Complete)
	if name == "" && b.q.Says("document", "documents", "docs", "submission", "submissions") {
		state, _ = b.q.TakeState(question.Missing, question.Pending, question.Rejected, question.Expired)
		name = question.Any
	}
	if name == "" || name == question.Any && state.Name == "" {
		return
	}

	switch state.Name {
	case question.Required:
		b.Evidence = name
		b.not.Set("evidence", state)
	case question.Missing:
		b.MissingEvidence = name
		b.not.Set("missing_evidence", state)
	case "", question.Submitted, question.Complete:
		if state.Negated {
			b.MissingEvidence = name
			return
		}
		if name == question.Any && (state.Name == question.Complete || b.q.Says("all", "every")) {
			b.MissingEvidence = b.not.Set("missing_evidence", question.Value{Name: name, Negated: true})
			return
		}
		b.Evidence = name
		if state.Name != "" || b.q.Says("has", "have", "with", "got") {
			b.EvidenceStatus = question.Submitted
		}
	default:
		b.EvidenceStatus = b.not.Set("evidence_status", state)
		if name != question.Any {
			b.Evidence = name
		}
	}
}

// takeDates takes a date only as a target date, which is the one date that a filter has.
func (b *filterBuilder) takeDates() {
	isAboutTargets := b.q.Says("launch", "launches", "launching", "ship", "ships", "shipping", "landing", "lands",
		"live", "releasing", "aiming", "scheduled", "slated", "planned", "meant", "supposed") ||
		slices.ContainsFunc(b.q.Values, func(v question.Value) bool { return v.IsState(question.Due) })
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
		return v.Kind == question.Date && !v.Negated && (v.First == "" || date.First == "") && (v.Last == "" || date.Last == "")
	})
	b.DueAfter = addDays(date.First+otherEnd.First, -1)
	b.DueBefore = addDays(date.Last+otherEnd.Last, 1)
	b.q.CoverStates(question.Due, question.Required)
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
	isWaiting := b.q.Says("sitting", "waiting", "wait", "ball") || slices.ContainsFunc(b.q.Values, func(v question.Value) bool {
		return v.IsState(question.Blocked) && !v.Negated
	})
	if !ok && isWaiting && b.q.Says("security", "reviewer", "reviewers") && !b.q.Says("security review", "security blockers") {
		side, ok = question.Value{Name: question.OnSecurity}, true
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

var (
	stageOfState = map[string]rules.Stage{
		question.Intake:       rules.StageIntake,
		question.ReadyToStart: rules.StageReady,
		question.Testing:      rules.StageTesting,
		question.SignOffDue:   rules.StageSignOffDue,
		question.AtRisk:       rules.StageAtRisk,
	}
	statusOfState = map[string]rules.Status{
		question.Scoping:   rules.StatusScoping,
		question.Running:   rules.StatusInProgress,
		question.Complete:  rules.StatusComplete,
		question.Cancelled: rules.StatusCancelled,
	}
)

func (b *filterBuilder) takeStage() {
	// In "running on AWS", it is not the assessment that runs.
	b.q.CoverIf(func(v question.Value) bool {
		return v.IsState(question.Running) && !v.Negated && b.q.Says("running on", "running in", "running with")
	})
	if v, ok := b.q.TakeIf(func(v question.Value) bool { return v.IsState(v.Name) && stageOfState[v.Name] != "" }); ok {
		b.Stage = stageOfState[b.not.Set("stage", v)]
	}
	if v, ok := b.q.TakeIf(b.isStatus); ok {
		b.Status = statusOfState[b.not.Set("status", v)]
	} else if v, ok := b.q.TakeState(question.Assessed); ok {
		v.Negated = !v.Negated
		b.not.Set("status", v)
		b.Status = None
	}
	if v, ok := b.q.TakeState(question.Ready); ok {
		isUnstarted := func(v question.Value) bool { return v.IsState(question.Started) && v.Negated }
		if !v.Negated && b.Stage == "" && slices.ContainsFunc(b.q.Left(), isUnstarted) {
			b.q.CoverIf(func(v question.Value) bool { return isUnstarted(v) || v.Name == question.Any })
			b.Stage = rules.StageReady
			return
		}
		b.Readiness = "READY"
		if v.Negated {
			b.Readiness = "NOT READY"
		}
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
	if b.Stage == rules.StageAtRisk && !slices.Contains(b.not, "stage") {
		b.q.CoverStates(question.SignedOff)
	}
	b.SignedOff = take(question.SignedOff)
	b.Waived = take(question.Waived)
	b.Vulnerable = take(question.Vulnerable)
	b.Unanswered = take(question.Unanswered)
}
