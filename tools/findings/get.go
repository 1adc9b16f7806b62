package findings

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Detail is the result of get_finding.
type Detail struct {
	Finding
	Details string    `json:"details,omitempty"`
	FoundAt time.Time `json:"found_at"`
	// History has the changes of its state in every version, oldest first. The first is its discovery.
	History []store.TestFindingEvent `json:"history"`
	// Elsewhere says how it stands in the product's other versions that are in use.
	Elsewhere []StateInVersion `json:"other_versions,omitempty"`
	// Seen ties a decision to the finding as it is now.
	Seen string `json:"seen"`

	rights rights
	// party is the one for which the caller speaks.
	party rules.Party
}

// StateInVersion is a finding's state in one version.
type StateInVersion struct {
	Version string             `json:"version"`
	State   rules.FindingState `json:"state"`
}

// AboutProduct implements [tools.ProductResult].
func (d Detail) AboutProduct() string { return d.ProductID }

var getFinding = tools.Define(tools.Tool[FindingRef, Detail]{
	Name:        "get_finding",
	Description: "One finding of a scanner or a tester, by an id such as FND-001, with its details and its history.",
	Class:       tools.Read,
	Run:         get,
	Card:        detailCard,
	Questions:   getQuestions,
})

func get(c *tools.Context, in FindingRef) (Detail, error) {
	found, err := in.locate(c)
	if err != nil {
		return Detail{}, err
	}
	history, err := historyOf(c, found.TestFinding)
	if err != nil {
		return Detail{}, err
	}
	elsewhere, err := statesElsewhere(c, found)
	if err != nil {
		return Detail{}, err
	}
	return Detail{
		Finding:   findingOf(c, found.facts.Product, &found.TestFinding),
		Details:   found.Details,
		FoundAt:   found.FoundAt,
		History:   history,
		Elsewhere: elsewhere,
		Seen:      seenOf(c, found.TestFinding),
		party:     c.PartyIn(found.facts.Product),
		rights:    rightsIn(c, []rules.Facts{found.facts}),
	}, nil
}

func historyOf(c *tools.Context, f rules.TestFinding) ([]store.TestFindingEvent, error) {
	history, err := c.TestFindingHistory(f.Number)
	if err != nil {
		return nil, err
	}
	if f.Tool == "" {
		return history, nil
	}
	byScanner := rules.Act{By: rules.Person{Name: f.Tool}, At: f.FoundAt}
	return slices.Insert(history, 0, store.TestFindingEvent{State: rules.FindingOpen, Act: byScanner}), nil
}

func statesElsewhere(c *tools.Context, found located) ([]StateInVersion, error) {
	others, err := otherVersions(c, found.facts)
	if err != nil {
		return nil, err
	}
	var states []StateInVersion
	for _, other := range others {
		filter := store.InVersion(other)
		filter.Number = found.Number
		err := c.EachTestFinding(filter, func(f *rules.TestFinding) {
			states = append(states, StateInVersion{Version: f.Version, State: f.StateAt(c.Now)})
		})
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

// maxEventsShown is how many of a finding's latest changes its card shows.
const maxEventsShown = 10

func detailCard(l card.Layout, d Detail) card.Card {
	c := card.Card{
		Title:    card.Join(d.FindingID, card.Clip(d.Title, 120)),
		Subtitle: card.Text{card.Plain(card.Join(d.productTitle(), d.source()))},
	}
	standing := card.NewLine(d.mark(), card.Strong(string(d.Severity)), card.Plain(" · "+d.standing(l)))
	standing.Note = d.proposal()
	c.Add("", standing)
	if d.Location != "" {
		c.Add("", card.NewLine(card.None, card.Code(card.Clip(d.Location, 300))))
	}
	if d.Details != "" {
		c.Add("", card.PlainLine(card.Clip(d.Details, maxDetails)))
	}
	addOtherVersions(&c, "In other versions", card.Lines(d.Elsewhere, d.elsewhereLine))

	var history []card.Line
	hidden := max(0, len(d.History)-maxEventsShown)
	if hidden > 0 {
		history = append(history, card.FaintLine(card.Count(hidden, "earlier change")))
	}
	for i := hidden; i < len(d.History); i++ {
		history = append(history, historyLine(l, d.History[i], i == 0))
	}
	c.Add("History", history...)

	if d.Tool != "" {
		c.Footer = card.Text{card.Plain("The code is never stored. The scanner's own report shows it.")}
	}
	c.Actions = d.rights.actions(d.Finding, 1, d.Seen)
	c.Actions = append(c.Actions, readiness.AskButton(d.party, d.ProductID, d.FindingID))
	c.Actions = append(c.Actions, listButton("All findings", filterOf(d.ProductID, d.Version)))
	return c
}

func (d Detail) elsewhereLine(other StateInVersion) card.Line {
	line := card.NewLine(card.Bullet, card.Plain(card.Clip(other.Version, 60)+": "+other.State.Words()))
	ref := FindingRef{FindingID: d.FindingID, Version: other.Version}
	line.Actions = []card.Action{card.Button("Open", "get_finding", ref)}
	return line
}

func historyLine(l card.Layout, e store.TestFindingEvent, isFirst bool) card.Line {
	what := "found it"
	if !isFirst {
		what = describeDecision(tools.Done, e.State, "it", e.Until.In(l.Zone))
	}
	if e.Version != "" {
		what += " in " + card.Clip(e.Version, 60)
	}
	if e.Reason != "" {
		what += ": “" + card.Clip(e.Reason, 500) + "”"
	}
	who := card.Strong(card.Clip(e.By.Label(), 40))
	return card.NewLine(card.Bullet, who, card.Plain(" "+what+"  "), card.Faint(l.Date(e.At)))
}
