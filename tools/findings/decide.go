package findings

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Decision is the arguments of decide_finding.
type Decision struct {
	Selection
	Decision rules.FindingState `json:"decision" enum:"fixed,open,accepted,false_positive" jsonschema:"open fails a retest, declines a suppression or undoes a decision"`
	Reason   string             `json:"reason" max:"500"`
	Until    string             `json:"until,omitempty" jsonschema:"For accepted: the last day, as YYYY-MM-DD, or a time"`

	until time.Time
}

var decideFinding = tools.Define(tools.Tool[Decision, FindingChange]{
	Name: "decide_finding",
	Description: "Mark a finding, or its whole group, as fixed, open, a false positive, or accepted until a date. " +
		"The decision holds through later runs and versions.",
	Class:   tools.Approve,
	Prepare: checkDecision,
	Run:     decide,
	Card:    findingChangeCard,
	Forms:   []tools.Form{{Name: "decide_finding", Build: decideForm}},
})

func checkDecision(_ tools.Settings, in *Decision) error {
	in.Reason = tools.OneLine(in.Reason)
	isAcceptance := in.Decision == rules.FindingAccepted
	switch {
	case isAcceptance && in.Until == "":
		return tools.BadArgument("until", "A risk is accepted until a date, so give the last day.")
	case !isAcceptance && in.Until != "":
		const message = "Only an accepted risk has a last day. Leave it out, or accept the risk instead."
		return tools.BadArgument("until", message)
	}
	return nil
}

func decide(c *tools.Context, in Decision) (FindingChange, error) {
	f, selected, err := in.load(c)
	if err != nil {
		return FindingChange{}, err
	}
	if err := authorizeDecision(c, f); err != nil {
		return FindingChange{}, err
	}
	if in.Until != "" {
		in.until, err = tools.ParseDeadline(c, "until", in.Until, c.Policy.MaxWaiver)
		if err != nil {
			return FindingChange{}, err
		}
	}
	first := selected[0] // a group has one state
	if first.State == rules.FindingFixed && in.excuses() {
		const format = "%s is fixed in %s, so there is nothing to excuse. If it is open in another version, name that."
		return FindingChange{}, tools.Refuse(tools.Conflict, format, first.ID(), tools.ProductVersionOf(f).Title())
	}

	e := edit.New(c, f)
	selected = slices.DeleteFunc(selected, in.isInForce)
	if len(selected) == 0 {
		return finishEdit(e, first, 0)
	}
	if err := in.apply(e, selected); err != nil {
		return FindingChange{}, err
	}
	return finishEdit(e, selected[0], len(selected))
}

// authorizeDecision refuses a reviewer who has a stake in f's version, which may have no assessment yet.
func authorizeDecision(c *tools.Context, f rules.Facts) error {
	return edit.New(c, f).ApproveEasing(tools.Easing{What: "That would decide on a finding."}, f)
}

// excuses reports whether the decision lets a finding stay unfixed.
func (in Decision) excuses() bool {
	return in.Decision == rules.FindingAccepted || in.Decision == rules.FindingFalsePositive
}

// isInForce reports whether the decision would change nothing about f.
func (in Decision) isInForce(f rules.TestFinding) bool {
	return f.State == in.Decision && f.Until.Equal(in.until) && f.Suppression != rules.SuppressionProposed
}

// apply stores the decision, updates selected, and tells the owners.
func (in Decision) apply(e *edit.Edit, selected []rules.TestFinding) error {
	c := e.Context
	copies, versions, err := in.copiesReached(c, e.Facts, selected)
	if err != nil {
		return err
	}
	in.set(selected, c.Now)
	in.set(copies, c.Now)

	act := c.Act(in.Reason)
	changes := store.TestFindingChanges{Act: act, Changed: slices.Concat(selected, copies)}
	if err := c.SaveTestFindings(&e.Facts, changes); err != nil {
		return err
	}
	if err := e.RecordAct(act, stateSetOf(e, selected, versions)); err != nil {
		return err
	}
	return e.NotifyOwners()
}

func (in Decision) set(findings []rules.TestFinding, now time.Time) {
	for i := range findings {
		f := &findings[i]
		f.SetState(in.Decision, now)
		f.Until = in.until
		if f.Suppression == rules.SuppressionProposed {
			f.Suppression = rules.SuppressionDecided
		}
	}
}

// copiesReached returns the selected findings' copies in other versions to which the decision also applies,
// and the names of those versions. It leaves out a version in which the caller may not decide.
func (in Decision) copiesReached(
	c *tools.Context, f rules.Facts, selected []rules.TestFinding,
) (copies []rules.TestFinding, versions []string, err error) {
	others, err := otherVersions(c, f)
	if err != nil {
		return nil, nil, err
	}
	byNumber := map[int]*rules.TestFinding{}
	for i := range selected {
		byNumber[selected[i].Number] = &selected[i]
	}

	for _, other := range others {
		mayApprove, err := c.MayApprove(other)
		if err != nil {
			return nil, nil, err
		}
		if in.excuses() && other.Assessment != nil && !mayApprove {
			continue
		}
		before := len(copies)
		err = c.EachTestFinding(store.InVersion(other), func(twin *rules.TestFinding) {
			if shown := byNumber[twin.Number]; shown != nil && in.reaches(*shown, *twin) {
				copies = append(copies, *twin)
			}
		})
		if err != nil {
			return nil, nil, err
		}
		if len(copies) > before {
			versions = append(versions, other.Version.Name)
		}
	}
	return copies, versions, nil
}

// reaches reports whether a decision on shown also applies to its copy in another version.
// A judgement of the finding holds wherever it is the same finding. A fix is made in one version.
func (in Decision) reaches(shown, twin rules.TestFinding) bool {
	switch {
	case in.excuses():
		isOtherCode := sarif.ParseKeys(twin.MatchKeys).IsOfOtherCode(sarif.ParseKeys(shown.MatchKeys))
		isSame := twin.Severity == shown.Severity && !isOtherCode
		return isSame && twin.State != rules.FindingFixed && !in.isInForce(twin)
	case in.Decision == rules.FindingFixed:
		return false
	case twin.State == rules.FindingFixed: // it inherited the fix that is being undone
		return shown.State == rules.FindingFixed && twin.ChangedAt.Equal(shown.ChangedAt)
	case twin.State == rules.FindingOpen:
		return twin.Suppression == rules.SuppressionProposed && shown.Suppression == rules.SuppressionProposed
	default:
		return twin.State == shown.State && twin.State != rules.FindingReportedFixed
	}
}

func decideForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	intro, err := selectionIntro(c, in)
	if err != nil {
		return card.Form{}, err
	}
	decision := card.Field{
		Name:  "decision",
		Label: "Decision",
		Kind:  card.ChoiceField,
		Hint:  "A fix counts for this version. A false positive or an accepted risk counts for every version.",
		Options: []card.Option{
			{Label: "Fixed", Value: string(rules.FindingFixed)},
			{Label: "Open: it must be fixed", Value: string(rules.FindingOpen)},
			{Label: "False positive", Value: string(rules.FindingFalsePositive)},
			{Label: "Accept the risk until a date", Value: string(rules.FindingAccepted)},
		},
	}
	until := card.Field{
		Name:     "until",
		Label:    "Last day",
		Kind:     card.DateField,
		Optional: true,
		Hint:     fmt.Sprintf("Only for an accepted risk. At most %d days from now.", c.Policy.MaxWaiver/rules.Day),
	}
	return card.Form{
		Title:  "Decide on a finding",
		Submit: "Decide",
		Intro:  intro,
		Fields: append(askForID(in), decision, tools.ReasonField(onlyInsiders), until),
	}, nil
}
