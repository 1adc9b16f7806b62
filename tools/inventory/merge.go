package inventory

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Merge is the arguments of merge_products.
type Merge struct {
	Pair
	// Seen is about the product that goes.
	tools.Seen
	SeenInto string `json:"seen_into,omitempty" jsonschema:"As seen, for the product that stays"`
}

var mergeProducts = tools.Define(tools.Tool[Merge, edit.Change]{
	Name: "merge_products",
	Description: "Merge a duplicate into the product that stays, which takes over its stricter answers, " +
		"its unsettled findings, its SBOMs and any labels that it lacks. " +
		"The duplicate is retired, and keeps its record.",
	Class: tools.Approve,
	Run:   merge,
	Card:  edit.Card,
})

func merge(c *tools.Context, in Merge) (edit.Change, error) {
	p, err := planMerge(c, "from", in.Pair)
	if err != nil {
		return edit.Change{}, err
	}
	if err := in.Check(c, p.from, edit.AnyEvent); err != nil {
		return edit.Change{}, err
	}
	if err := (tools.Seen{Token: in.SeenInto}).Check(c, p.into, edit.AnyEvent); err != nil {
		return edit.Change{}, err
	}

	gone := edit.New(c, p.from)
	event := merged{From: listingOf(p.from), Into: listingOf(p.into)}
	if err := gone.Record(event, ""); err != nil {
		return edit.Change{}, err
	}
	if err := takeOutOfService(gone, p.into.Product.ID); err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, p.into)
	if err := takeAnswers(e, p); err != nil {
		return edit.Change{}, err
	}
	if err := takeLabels(e, p); err != nil {
		return edit.Change{}, err
	}
	if err := takeSBOMs(e, p); err != nil {
		return edit.Change{}, err
	}
	if err := takeFindings(e, p); err != nil {
		return edit.Change{}, err
	}
	if err := e.Record(event, ""); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func listingOf(f rules.Facts) store.Listing {
	return store.Listing{ID: f.Product.ID, Name: f.Product.Name}
}

func takeAnswers(e *edit.Edit, p plan) error {
	changed := p.changedAnswers(e.Context.Policy)
	if len(changed) == 0 {
		return nil
	}
	e.Version.Answers = p.answers
	if err := e.Context.SaveProduct(e.Product, e.Version, e.Product.Owners); err != nil {
		return err
	}
	return e.Record(answersMerged{From: p.from.Product.ID, Answers: changed}, "")
}

func takeLabels(e *edit.Edit, p plan) error {
	if len(p.labels) == 0 {
		return nil
	}
	stored := e.Product.Labels
	e.Product.Labels = stored.With(p.labels...)
	if err := e.Context.SaveLabels(e.Product, stored); err != nil {
		return err
	}
	return e.Record(labelsMerged{From: p.from.Product.ID, Labels: p.labels}, "")
}

// takeSBOMs submits each SBOM under a scope of its own, so that it replaces none of the survivor's.
// It awaits a review there, and its findings count meanwhile.
func takeSBOMs(e *edit.Edit, p plan) error {
	for _, original := range p.sboms {
		item := rules.Evidence{
			Type:       rules.SBOMType,
			Scope:      p.from.Product.ID + "/" + original.ID,
			ScopeGiven: true,
			File:       original.File,
			Submitted:  e.Context.Act(""),
			Review:     rules.ReviewPending,
			DatedAt:    original.DatedAt,
			ValidUntil: original.ValidUntil,
		}
		if err := e.EnsureTakes(item); err != nil {
			return err
		}
		if err := e.Submit(&item, edit.Fresh); err != nil {
			return err
		}
	}
	return nil
}

func takeFindings(e *edit.Edit, p plan) error {
	if len(p.findings) == 0 {
		return nil
	}
	act := e.Context.Act("Taken over from " + p.from.Product.ID)
	if err := e.Context.MergeTestFindings(&e.Facts, p.findings, act); err != nil {
		return err
	}
	return e.Record(findingsMerged{From: p.from.Product.ID, Count: len(p.findings)}, "")
}

// merged is in the history of both products.
type merged struct {
	From store.Listing `json:"from"`
	Into store.Listing `json:"into"`
}

func (e merged) Describe(t tools.Tense) store.Event {
	summary := t.Verb("merged", "merge") + " " + t.WithID(e.From.Name, e.From.ID) +
		" into " + t.WithID(e.Into.Name, e.Into.ID)
	return store.Event{Action: "products_merged", Kind: store.EventRetirement, Summary: summary}
}

type answersMerged struct {
	From    string   `json:"from"`
	Answers []string `json:"answers"`
}

func (e answersMerged) Describe(t tools.Tense) store.Event {
	summary := t.Verb("took", "take") + " over the stricter answers of " + e.From + ": " + strings.Join(e.Answers, ", ")
	return store.Event{Action: "answers_merged", Kind: store.EventAnswers, Summary: summary}
}

type labelsMerged struct {
	From   string       `json:"from"`
	Labels rules.Labels `json:"labels"`
}

func (e labelsMerged) Describe(t tools.Tense) store.Event {
	summary := t.Verb("took", "take") + " over the labels of " + e.From + ": " + e.Labels.String()
	return store.Event{Action: "labels_merged", Kind: store.EventDetails, Summary: summary}
}

type findingsMerged struct {
	From  string `json:"from"`
	Count int    `json:"count"`
}

func (e findingsMerged) Describe(t tools.Tense) store.Event {
	summary := t.Verb("took", "take") + " over " + card.Count(e.Count, "test finding") + " from " + e.From
	return store.Event{Action: "test_findings_merged", Kind: store.EventTestFinding, Summary: summary}
}
