package rules

import (
	"cmp"
	"time"
)

// builtIn is what a blocker cites when no rule of the policy is behind it.
var builtIn = []string{"built-in"}

// Evaluate returns the verdict on f at now. The same arguments always give the same verdict.
func (p *Policy) Evaluate(f Facts, now time.Time) Verdict {
	e := evaluation{policy: p, now: now, assessment: f.Assessment, verdict: Verdict{Ready: true}}
	e.answers = f.Version.Answers
	hasAssessment := f.Assessment != nil && f.Assessment.Status != StatusCancelled
	if !hasAssessment {
		e.assessment = &Assessment{OpenedAt: f.Version.CreatedAt}
	}
	e.sboms = p.SBOMScopeStates(e.assessment, now)
	e.verdict.Coverage = e.coverage()

	scope := p.Scope(f.Version.Answers)
	for _, field := range scope.Deciding {
		e.checkQuestion(field)
	}
	e.checkContradictions(f)
	for _, required := range scope.Evidence {
		e.checkEvidence(required)
	}
	e.checkAdvice(scope.Advisory)
	e.listProvided()
	for _, required := range scope.Services {
		e.verdict.Services = append(e.verdict.Services, e.checkService(required))
	}
	e.checkPastFailures(scope)
	e.deferClosingEvidence()
	e.checkFindings(f)
	e.checkTestFindings(f.Tests)
	if hasAssessment {
		e.checkOwner(f.Product)
	}
	e.checkRetired(f.Product)
	return e.verdict
}

// An evaluation builds one verdict.
type evaluation struct {
	policy     *Policy
	now        time.Time
	answers    Answers
	assessment *Assessment
	sboms      []SBOMScopeState
	verdict    Verdict
}

func (e *evaluation) checkQuestion(field Requirement) {
	question, _ := e.policy.Question(field.Name)
	e.verdict.Ready = false
	e.verdict.Unanswered = append(e.verdict.Unanswered, question)
	e.verdict.Blockers = append(e.verdict.Blockers, Blocker{
		Kind:      BlockUnanswered,
		About:     field.Name,
		Text:      "Unanswered: " + question.Text,
		WaitingOn: Team,
		Since:     e.assessment.OpenedAt,
		Rules:     field.Rules,
	})
}

func (e *evaluation) checkAdvice(advisory []Requirement) {
	for _, advised := range advisory {
		state, _ := e.evidenceState(advised.Name)
		service, _ := e.service(advised.Name)
		followed := state == EvidenceAccepted || service.Status == ServiceComplete
		e.verdict.Advice = append(e.verdict.Advice, Advice{Requirement: advised, Followed: followed})
	}
}

func (e *evaluation) checkOwner(product Product) {
	if !e.assessment.Status.Open() || len(product.Owners) > 0 {
		return
	}
	e.verdict.Blockers = append(e.verdict.Blockers, Blocker{
		Kind:      BlockNoOwner,
		About:     "owner",
		Text:      "The product has no owner",
		WaitingOn: Security,
		Since:     e.assessment.OpenedAt,
		Rules:     builtIn,
	})
}

// checkRetired leaves a retired product one blocker, since nobody can act on the others.
func (e *evaluation) checkRetired(product Product) {
	if !product.IsRetired() {
		return
	}
	text := "The product is retired"
	if product.MergedInto != "" {
		text = "The product has been merged into " + product.MergedInto
	}
	e.verdict.Ready = false
	e.verdict.Blockers = []Blocker{{
		Kind:      BlockRetired,
		About:     string(BlockRetired),
		Text:      text,
		WaitingOn: Security,
		Since:     product.RetiredAt,
		Rules:     builtIn,
	}}
}

// checkPastFailures checks the services that failed and are no longer required.
// A change of answers does not clear a failure.
func (e *evaluation) checkPastFailures(scope Scope) {
	for _, s := range e.assessment.Services {
		if s.FailedAt.IsZero() || scope.requiresService(s.Name) {
			continue
		}
		check := e.checkService(Requirement{Name: s.Name, Rules: builtIn})
		if check.Waiver != nil {
			e.verdict.WaivedFailures = append(e.verdict.WaivedFailures, *check.Waiver)
		}
	}
}

func (e *evaluation) checkService(required Requirement) ServiceCheck {
	check := ServiceCheck{Requirement: required}
	check.Record, check.NotCarried = e.service(required.Name)
	if check.Record.Status != ServiceComplete {
		check.Waiver = e.blockUnlessWaived(required, required.Name, e.serviceBlocker(check.Record))
	}
	return check
}

// serviceBlocker returns the zero Blocker for a service that is only unfinished.
// The reason for a failure is restricted, so the text leaves it out.
func (e *evaluation) serviceBlocker(s Service) Blocker {
	switch {
	case s.Status == ServiceBlocked:
		return Blocker{
			Kind:      BlockServiceBlocked,
			Text:      withReason(s.Name+": blocked", s.Changed),
			WaitingOn: cmp.Or(s.WaitingOn, Team),
			Since:     s.Changed.At,
		}
	case s.Status == ServiceFailed:
		return Blocker{Kind: BlockServiceFailed, Text: s.Name + ": failed", WaitingOn: Team, Since: s.Changed.At}
	case !s.FailedAt.IsZero():
		return Blocker{
			Kind:      BlockServiceFailed,
			Text:      s.Name + ": failed, and not yet passed again",
			WaitingOn: Security,
			Since:     s.FailedAt,
		}
	case s.Status == ServiceRunning && !e.now.Before(e.policy.stalledFrom(s)):
		return Blocker{
			Kind:      BlockServiceStalled,
			Text:      s.Name + ": stalled, with no update",
			WaitingOn: Security,
			Since:     s.Changed.At,
		}
	default:
		return Blocker{}
	}
}

func withReason(text string, act Act) string {
	if act.Reason == "" {
		return text
	}
	return text + " (" + act.Reason + ")"
}
