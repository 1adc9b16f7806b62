package evidence

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/mention"
)

// PlacementQuery is the arguments of place_evidence.
type PlacementQuery struct {
	Clues string `json:"clues,omitempty" max:"5000" jsonschema:"What came with it: the message, a file's name"`
}

// Placements are guesses at what a link or file is evidence of, best first.
type Placements struct {
	Guesses []Placement `json:"guesses"`
}

// A Placement is one product and evidence type.
type Placement struct {
	tools.ProductVersion
	Type      string `json:"evidence_type"`
	TypeTitle string `json:"title"`

	score int
}

var placeEvidence = tools.Define(tools.Tool[PlacementQuery, Placements]{
	Name:        "place_evidence",
	Description: "Which of the caller's products, and which evidence type, a link or a file may be meant for.",
	Class:       tools.Direct,
	Run:         runPlaceEvidence,
})

func runPlaceEvidence(c *tools.Context, in PlacementQuery) (Placements, error) {
	clues := mention.WordsIn(in.Clues)
	isVEX := slices.Contains(clues, "vex") || slices.Contains(clues, "openvex")
	if !isVEX && slices.ContainsFunc(clues, func(clue string) bool { return slices.Contains(sbomClues, clue) }) {
		clues = append(clues, rules.SBOMType)
	}
	candidates, err := c.OwnedBy(c.Caller.Person)
	if err == nil && c.Caller.Role >= tools.Reviewer {
		candidates, err = addNamed(c, candidates, in.Clues)
	}
	var guesses []Placement
	for _, f := range candidates {
		if f.Assessment != nil && f.Assessment.Status == rules.StatusComplete {
			continue
		}
		named := mention.Overlap(clues, f.Product.Name)
		if strings.Contains(rules.Fold(in.Clues), rules.Fold(f.Product.ID)) {
			named += 3
		}
		checks := c.Policy.Evaluate(f, c.Now).Evidence
		for _, name := range []string{rules.SBOMType, rules.VEXType} { // these are of use even where they are not required
			if !slices.ContainsFunc(checks, func(check rules.EvidenceCheck) bool { return check.Name == name }) {
				checks = append(checks, rules.EvidenceCheck{Requirement: rules.Requirement{Name: name}, State: rules.EvidenceWaived})
			}
		}
		for _, check := range checks {
			title := c.Policy.Title(check.Name)
			owed := !check.State.Met() && check.State != rules.EvidenceAwaiting
			if likeness := mention.Overlap(clues, title); owed || likeness > 0 {
				guesses = append(guesses, Placement{ProductVersion: tools.ProductVersionOf(f), Type: check.Name, TypeTitle: title, score: 2*named + likeness})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b Placement) int { return b.score - a.score })
	return Placements{Guesses: tools.Window(guesses, store.Page{Limit: 6})}, err
}

// sbomClues are the words that tools put in the names of SBOMs.
var sbomClues = []string{"bom", "cdx", "cyclonedx", "spdx"}

// addNamed adds the products whose id or whole name is in text.
func addNamed(c *tools.Context, candidates []rules.Facts, text string) ([]rules.Facts, error) {
	all, err := c.Listings()
	spaced := " " + strings.Join(mention.WordsIn(text), " ") + " "
	has := func(name string) bool {
		return strings.Contains(spaced, " "+strings.Join(mention.WordsIn(name), " ")+" ")
	}
	for _, l := range all {
		if (has(l.ID) || has(l.Name)) && !slices.ContainsFunc(candidates, func(f rules.Facts) bool { return f.Product.ID == l.ID }) {
			f, err := c.Product(l.ID)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, f)
		}
	}
	return candidates, err
}

// Offer asks what a link or a file is evidence of. submit is the intent with only its product and type left to add.
func Offer(what string, guesses []Placement, submit card.Intent) card.Card {
	if submit.Upload != "" {
		guesses = slices.DeleteFunc(guesses, func(g Placement) bool { return g.Type == rules.CredentialsType })
	}
	if len(guesses) == 0 {
		return card.Notice(card.Warning, "I cannot tell what "+what+" is for, and none of your products owes evidence. Send it again with words such as “SBOM for PRODUCT”.")
	}
	c := card.Notice(card.Question, "Which evidence is "+what+"?")
	c.Add("", card.Lines(guesses, func(g Placement) card.Line {
		pick := card.Action{Label: "Submit", Intent: submit}
		pick.Intent.Calls = slices.Clone(submit.Calls)
		pick.Intent.Calls[0] = submit.Calls[0].With("product_id", tools.RefOf(g.ProductVersion)).With("evidence_type", g.Type)
		return card.Line{Text: card.Text{card.Strong(g.TypeTitle), card.Plain(" for " + g.Title())}, Actions: []card.Action{pick}}
	})...)
	c.Footer = card.Text{card.Plain("Nothing is submitted until you choose. For anything else, send it with words such as “SBOM for PRODUCT”.")}
	return c
}
