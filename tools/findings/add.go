package findings

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// The limits on a tester's text, in characters. The tags of [NewFinding] repeat them.
const (
	maxDetails  = 3000
	maxLocation = 500
)

// NewFinding is the arguments of add_finding.
type NewFinding struct {
	tools.ProductRef
	Service  string         `json:"service" jsonschema:"The testing that found it, such as Penetration Testing"`
	Title    string         `json:"title"`
	Severity rules.Severity `json:"severity" enum:"critical,high,medium,low,info"`
	Details  string         `json:"details,omitempty" max:"3000" jsonschema:"How to reproduce it, and how to fix it"`
	Location string         `json:"location,omitempty" max:"500" jsonschema:"A file, an address or a screen"`
	Version  string         `json:"version,omitempty" jsonschema:"An earlier version that is still live. Leave it out for the current one"`
}

var addFinding = tools.Define(tools.Tool[NewFinding, FindingChange]{
	Name:        "add_finding",
	Description: "Record something that a tester found in a product, such as in a penetration test.",
	Class:       tools.Write,
	OnlyAdds:    true,
	Sensitive:   true,
	Run:         add,
	Card:        findingChangeCard,
	Forms:       []tools.Form{{Name: "finding", Command: "finding", Button: "Add a finding", Build: addForm}},
	Help:        []tools.Help{{Ask: "/prodsec finding", Gives: "add what a tester found"}},
	Questions:   addQuestions,
})

func add(c *tools.Context, in NewFinding) (FindingChange, error) {
	f, err := c.LoadLive(tools.Contribute, in.ProductID, in.Version)
	if err != nil {
		return FindingChange{}, err
	}
	service, err := edit.FindService(c, f, in.Service)
	if err != nil {
		return FindingChange{}, err
	}
	e, err := beginEdit(c, f)
	if err != nil {
		return FindingChange{}, err
	}

	added := []rules.TestFinding{{
		Service:  service,
		Title:    tools.OneLine(in.Title),
		Severity: in.Severity,
		Details:  strings.TrimSpace(in.Details),
		Path:     tools.OneLine(in.Location),
	}}
	if err := saveFromTester(e, store.TestFindingChanges{Act: c.Act(""), Added: added}); err != nil {
		return FindingChange{}, err
	}
	found := added[0]
	event := findingAdded{ID: found.ID(), Service: service, Title: found.Title, Severity: found.Severity}
	if err := e.Record(event, ""); err != nil {
		return FindingChange{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return FindingChange{}, err
	}
	return finishEdit(e, found, 1)
}

type findingAdded struct {
	ID       string         `json:"id"`
	Service  string         `json:"service"`
	Title    string         `json:"title"`
	Severity rules.Severity `json:"severity"`
}

func (e findingAdded) Describe(t tools.Tense) store.Event {
	what := "the " + string(e.Severity) + " finding “" + e.Title + "”"
	summary := t.Verb("added", "add") + " " + t.WithID(what, e.ID) + " to " + e.Service
	return store.Event{Action: "test_finding_added", Kind: store.EventTestFinding, Subject: e.ID, Summary: summary}
}

func addForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	severities := tools.Convert(rules.TestSeverities, func(s rules.Severity) card.Option {
		return card.Option{Label: string(s), Value: string(s)}
	})
	return card.Form{
		Title:     "Add a finding",
		Submit:    "Add",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": in.About[0]},
		Fields: []card.Field{
			foundByField(c),
			{Name: "title", Label: "Title", MaxLength: tools.MaxLine},
			{Name: "severity", Label: "Severity", Kind: card.ChoiceField, Options: severities},
			{Name: "location", Label: "Where", Optional: true, MaxLength: maxLocation},
			{
				Name:      "details",
				Label:     "Details",
				Kind:      card.TextField,
				Optional:  true,
				MaxLength: maxDetails,
				Hint:      onlyInsiders + " Leave out passwords and keys.",
			},
		},
	}, nil
}

func foundByField(c *tools.Context) card.Field {
	options := tools.Convert(c.Policy.Services(), func(name string) card.Option {
		return card.Option{Label: name, Value: name}
	})
	return card.Field{Name: "service", Label: "Found by", Kind: card.ChoiceField, Options: options}
}
