package edit

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// An Approval is the arguments of a decision on a whole assessment.
type Approval struct {
	tools.AssessmentRef
	tools.Seen
}

// Approve begins an edit of f's open assessment, if the caller may decide on it.
// It refuses if an event that matters has happened since the state that the caller has seen.
func Approve(c *tools.Context, seen tools.Seen, f rules.Facts, matters func(store.Event) bool) (*Edit, error) {
	if err := c.AuthorizeApproval(f); err != nil {
		return nil, err
	}
	if err := seen.Check(c, f, matters); err != nil {
		return nil, err
	}
	return Open(c, f)
}

// ApproveEvidence is [Approve] for a decision on one piece of evidence.
// It also allows one on the SBOM or VEX file of a live version, which leaves its sign-off as it was frozen.
func ApproveEvidence(
	c *tools.Context, seen tools.Seen, f rules.Facts, item rules.Evidence, matters func(store.Event) bool,
) (*Edit, error) {
	if !f.Assessment.IsLive() || !item.IsWatched() {
		return Approve(c, seen, f, matters)
	}
	if err := c.AuthorizeApproval(f); err != nil {
		return nil, err
	}
	if err := seen.Check(c, f, matters); err != nil {
		return nil, err
	}
	return New(c, f), nil
}

// AnyEvent makes every event matter to a decision, except a change of assignee.
func AnyEvent(e store.Event) bool { return e.Kind != store.EventAssignee }

// EventsAbout makes an event matter if it is about one of the requirements, or changes what is being assessed.
func EventsAbout(requirements ...string) func(store.Event) bool {
	return func(e store.Event) bool {
		if e.Kind == store.EventAnswers || e.Kind == store.EventVersion {
			return true
		}
		return e.Kind != store.EventSnooze && slices.Contains(requirements, e.Subject)
	}
}

// ApproveEasing is the check for any write that takes away a blocker or a requirement. As for an approve tool, the
// caller must be a person, in their own name, who is a reviewer and has no stake in the assessment of judged.
func (e *Edit) ApproveEasing(easing tools.Easing, judged rules.Facts) error {
	c, name := e.Context, e.Product.Name
	if c.Caller.Role < tools.Reviewer {
		return easing.Refusal("That is an approval, so only a reviewer who does not own " + name + " may give it.")
	}
	hasStake, err := e.CallerHasStake(judged)
	if err != nil {
		return err
	}
	if hasStake && !c.AllowSelfApproval {
		return easing.Refusal("You have owned " + name + " during this assessment, so another reviewer must decide.")
	}
	return RequireInPerson(c, easing)
}

// CallerHasStake reports whether the caller owns the product, or has during the assessment of judged, if it has one.
func (e *Edit) CallerHasStake(judged rules.Facts) (bool, error) {
	caller := e.Context.Caller.Person
	if e.Product.OwnedBy(caller) {
		return true, nil
	}
	if judged.Assessment == nil {
		return false, nil
	}
	return e.Context.HasStake(caller, judged)
}

// RequireInPerson refuses a model, and anyone who acts in another person's name.
func RequireInPerson(c *tools.Context, easing tools.Easing) error {
	if err := c.RequireOwnName(easing); err != nil {
		return err
	}
	return c.RequirePerson(easing)
}

// ReviewButtons tells a person where to find a reviewer's buttons for this assessment.
func (e *Edit) ReviewButtons() string { return "the buttons of /prodsec review " + e.Assessment.ID }

// judgedKinds are the blockers that record what testing or matching has found.
// The other kinds say that something is missing, so they go away when it is supplied.
var judgedKinds = []rules.BlockerKind{
	rules.BlockServiceBlocked, rules.BlockServiceFailed, rules.BlockServiceStalled, rules.BlockFindings,
	rules.BlockContradiction,
}

// guardBlockers treats the edit as an approval if a judged blocker is gone after it.
// That happens when a service is resumed, or when an assessment with a failed service is cancelled.
func (e *Edit) guardBlockers(after rules.Verdict) error {
	var gone []string
	for _, before := range e.blockersBefore {
		stays := slices.ContainsFunc(after.Blockers, func(b rules.Blocker) bool { return b.About == before.About })
		if !stays && slices.Contains(judgedKinds, before.Kind) {
			gone = append(gone, "“"+before.Text+"”")
		}
	}
	if len(gone) == 0 {
		return nil
	}
	easing := tools.Easing{What: "That would take away " + strings.Join(gone, ", ") + ".", Where: e.ReviewButtons()}
	return e.ApproveEasing(easing, e.Facts)
}
