package release

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Ending is the arguments of end_version.
type Ending struct {
	tools.ProductRef
	Version string `json:"version" jsonschema:"The live version, such as 4.2, or the id of its assessment"`
}

var endVersion = tools.Define(tools.Tool[Ending, edit.Change]{
	Name: "end_version",
	Description: "Say that a signed-off version no longer runs anywhere, so that it is no longer watched. " +
		"To end one that is at risk is an approval, which only a person can give.",
	Class:     tools.Write,
	Audience:  tools.Members,
	Needs:     tools.Reviewer,
	Run:       end,
	Card:      endedCard,
	Forms:     []tools.Form{{Name: endFormName, Build: endForm}},
	Questions: endQuestions,
})

func end(c *tools.Context, in Ending) (edit.Change, error) {
	f, err := in.load(c)
	if err != nil {
		return edit.Change{}, err
	}
	if err := c.AuthorizeApproval(f); err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	title := tools.ProductVersionOf(f).Title()
	if risks := c.Policy.Evaluate(f, c.Now).Outstanding(); len(risks) > 0 {
		what := "That would stop watching " + title + ", which is at risk: " + strings.Join(risks, "; ") + "."
		easing := tools.Easing{What: what, Where: "End, under Live versions on the product's Details"}
		if err := e.ApproveEasing(easing, f); err != nil {
			return edit.Change{}, err
		}
	}

	if err := c.EndVersion(f.Assessment.ID, "", c.Now); err != nil {
		return edit.Change{}, err
	}
	e.Assessment.EndedAt = c.Now
	if err := e.Record(versionEnded{Title: title}, ""); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// load returns the live version that the request names. That version may have a newer assessment too.
func (in Ending) load(c *tools.Context) (rules.Facts, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return rules.Facts{}, err
	}
	named, found, err := c.LoadVersion(f, in.Version)
	if err != nil {
		return rules.Facts{}, err
	}
	live, err := c.LiveVersions(f.Product.ID)
	if err != nil {
		return rules.Facts{}, err
	}
	for _, candidate := range live {
		hasName := found && candidate.Version.Name == named.Version.Name
		if hasName || strings.EqualFold(candidate.Assessment.ID, in.Version) {
			return candidate, nil
		}
	}

	title := tools.ProductVersionOf(named).Title()
	switch {
	case !found:
		return rules.Facts{}, tools.Refuse(tools.NotFound, "%s has no version %s.", f.Product.Name, in.Version)
	case named.Assessment.IsEnded():
		return rules.Facts{}, tools.Refuse(tools.Conflict, "%s has already ended.", title)
	default:
		return rules.Facts{}, tools.Refuse(tools.Conflict, "%s is not signed off, so it is not live.", title)
	}
}

type versionEnded struct {
	Title string `json:"title"`
}

func (e versionEnded) Describe(t tools.Tense) store.Event {
	summary := t.Verb("ended", "end") + " " + e.Title + ", which no longer runs anywhere"
	return store.Event{Action: "version_ended", Kind: store.EventAssessment, Summary: summary}
}

func endedCard(l card.Layout, change edit.Change) card.Card {
	c := edit.DoneCard(l, change)
	product := tools.ProductRef{ProductID: change.ProductID}
	c.Actions = []card.Action{card.Button("Live versions", "list_live_versions", product)}
	return c
}
