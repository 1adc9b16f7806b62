package findings

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// A FindingChange is the result of a write to one finding, or to its group.
type FindingChange struct {
	FindingID string `json:"finding_id"`
	// State is the finding's state now, and Changed counts the findings that the call changed in its version.
	State   rules.FindingState `json:"state"`
	Changed int                `json:"changed"`
	edit.Change
}

// beginEdit opens an assessment if the current version has none, so that security's tasks have one to belong to.
// A signed-off version still takes findings. They can put it at risk, and do not change its sign-off.
func beginEdit(c *tools.Context, f rules.Facts) (*edit.Edit, error) {
	e := edit.New(c, f)
	if f.Assessment != nil && f.Assessment.Status == rules.StatusComplete {
		return e, nil
	}
	if err := e.EnsureOpen(); err != nil {
		return nil, err
	}
	return e, nil
}

func finishEdit(e *edit.Edit, f rules.TestFinding, changed int) (FindingChange, error) {
	change, err := e.Finish()
	if err != nil {
		return FindingChange{}, err
	}
	return FindingChange{FindingID: f.ID(), State: f.StateAt(e.Context.Now), Changed: changed, Change: change}, nil
}

func findingChangeCard(_ card.Layout, change FindingChange) card.Card {
	report := change.Report
	c := card.Summaries(change.Done)
	c.Title = card.Join("Findings", report.Title())

	isOther := func(b rules.Blocker) bool { return !b.IsTestFindings() }
	blockers := slices.DeleteFunc(slices.Clone(report.BlockerDetails), isOther)
	draw := func(b rules.Blocker) card.Line { return card.NewLine(card.Missing, card.Plain(b.Text)) }
	c.Add("In the way of a sign-off", card.Lines(blockers, draw)...)

	c.Actions = []card.Action{
		listButton("Back to the findings", filterOf(change.ProductID, report.Version)).AsPrimary(),
		card.Button("Open "+change.FindingID, "get_finding", FindingRef{change.FindingID, report.Version}),
	}
	return c
}

// stateSet is the event of a report or a decision on one finding, or on a group.
type stateSet struct {
	// ID is the first of the Count findings.
	ID      string             `json:"id"`
	Count   int                `json:"count"`
	Rule    string             `json:"rule,omitempty"`
	Service string             `json:"service"`
	State   rules.FindingState `json:"state"`
	// Until is in the configured time zone.
	Until time.Time `json:"until,omitzero"`
	// Versions names the versions that it applies to, unless that is only the current one.
	Versions []string `json:"versions,omitempty"`
}

func stateSetOf(e *edit.Edit, changed []rules.TestFinding, otherVersions []string) stateSet {
	first := changed[0]
	event := stateSet{
		ID:      first.ID(),
		Count:   len(changed),
		Rule:    first.Rule,
		Service: first.Service,
		State:   first.State,
		Until:   first.Until.In(e.Context.Zone),
	}
	if len(otherVersions) > 0 || first.Version != e.Product.Version {
		event.Versions = append([]string{first.Version}, otherVersions...)
	}
	return event
}

func (e stateSet) Describe(t tools.Tense) store.Event {
	which := e.ID
	if e.Count > 1 {
		which = card.Count(e.Count, "finding") + " of " + card.Clip(e.Rule, 100) + " (" + e.ID + " and others)"
	}
	summary := describeDecision(t, e.State, which, e.Until)
	if len(e.Versions) > 0 {
		summary += ", in " + card.AndMore(e.Versions[:min(len(e.Versions), 5)], len(e.Versions))
	}
	return store.Event{Action: "test_findings_set", Kind: store.EventTestFinding, Subject: e.ID, Summary: summary}
}

// describeDecision words a change of state, so that it can follow a person's name.
func describeDecision(t tools.Tense, state rules.FindingState, which string, until time.Time) string {
	switch state {
	case rules.FindingReportedFixed:
		return t.Verb("asked", "ask") + " for a retest of " + which
	case rules.FindingAccepted:
		deadline := tools.FormatDeadline(until, until.Location())
		return t.Verb("accepted", "accept") + " the risk of " + which + " until " + deadline
	default:
		return t.Verb("marked", "mark") + " " + which + " as " + state.Words()
	}
}

// onlyInsiders is the hint under a field whose text is as restricted as its finding.
const onlyInsiders = "Only the owners and reviewers see this."

// selectionIntro starts the form of a button from [rights.actions].
func selectionIntro(c *tools.Context, in tools.FormRequest) (card.Text, error) {
	if len(in.About) == 0 { // it was asked for in words, and the finding's id says which product it is for
		return nil, nil
	}
	f, err := in.Load(c)
	if err != nil {
		return nil, err
	}
	return card.Text{card.Strong(card.Join(f.Product.Name, in.Topic))}, nil
}

// askForID returns a field for the finding, unless the form's button names one.
func askForID(in tools.FormRequest) []card.Field {
	if in.Topic != "" {
		return nil
	}
	return []card.Field{{Name: "finding_id", Label: "Finding", Hint: "Its id, such as FND-001."}}
}
