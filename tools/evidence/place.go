package evidence

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/mention"
)

// PlacementQuery is the arguments of place_evidence.
type PlacementQuery struct {
	Clues string `json:"clues,omitempty" max:"5000" jsonschema:"What came with it: the message, a file's name"`
}

// Placements are guesses at which evidence a link or a file is, best first.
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
	Run:         place,
})

const (
	maxGuesses = 6
	// A product's id in the clues counts as much as this many words of its name.
	productIDScore = 3
	// A match with the product counts this many times as much as a match with the evidence type.
	productWeight = 2
)

// sbomClues are words that SBOM generators put in file names.
var sbomClues = []string{"bom", "cdx", "cyclonedx", "spdx"}

func place(c *tools.Context, in PlacementQuery) (Placements, error) {
	products, err := mention.Products(c, in.Clues)
	if err != nil {
		return Placements{}, err
	}

	words := clueWords(in.Clues)
	folded := rules.Fold(in.Clues)
	var guesses []Placement
	for _, f := range products {
		if f.Assessment.IsEnded() {
			continue
		}
		productScore := mention.Overlap(words, f.Product.Name)
		if strings.Contains(folded, rules.Fold(f.Product.ID)) {
			productScore += productIDScore
		}
		guesses = append(guesses, guessTypes(c, f, words, productScore)...)
	}
	slices.SortStableFunc(guesses, func(a, b Placement) int { return b.score - a.score })
	return Placements{Guesses: tools.PageOf(guesses, store.Page{Limit: maxGuesses})}, nil
}

// clueWords splits the clues into words, and adds "sbom" if they suggest an SBOM.
func clueWords(clues string) []string {
	words := spell.LooseWords(clues)
	isVEX := slices.Contains(words, "vex") || slices.Contains(words, "openvex")
	isSBOMClue := func(word string) bool { return slices.Contains(sbomClues, word) }
	if !isVEX && slices.ContainsFunc(words, isSBOMClue) {
		return append(words, rules.SBOMType)
	}
	return words
}

// guessTypes returns a guess for each evidence type that the product owes, or that the words name.
func guessTypes(c *tools.Context, f rules.Facts, words []string, productScore int) []Placement {
	var guesses []Placement
	consider := func(evidenceType string, isOwed bool) {
		title := c.Policy.Title(evidenceType)
		typeScore := mention.Overlap(words, title)
		if !isOwed && typeScore == 0 {
			return
		}
		isWatched := evidenceType == rules.SBOMType || evidenceType == rules.VEXType
		if f.Assessment.IsLive() && !isWatched {
			return
		}
		guesses = append(guesses, Placement{
			ProductVersion: tools.ProductVersionOf(f),
			Type:           evidenceType,
			TypeTitle:      title,
			score:          productWeight*productScore + typeScore,
		})
	}

	required := c.Policy.Evaluate(f, c.Now).Evidence
	for _, check := range required {
		consider(check.Name, !check.State.Met() && check.State != rules.EvidenceAwaiting)
	}
	// An SBOM or a VEX file is useful even where it is not required.
	for _, name := range []string{rules.SBOMType, rules.VEXType} {
		if !slices.ContainsFunc(required, func(check rules.EvidenceCheck) bool { return check.Name == name }) {
			consider(name, false)
		}
	}
	return guesses
}

// Offer draws the card that asks which evidence a link or a file is. what names the link or the file.
// submit is the intent that submits it, which lacks only the product and the type.
func Offer(what string, guesses []Placement, submit card.Intent) card.Card {
	const example = "with words such as “SBOM for PRODUCT”."
	if submit.Upload != "" { // credentials are never a file
		guesses = slices.DeleteFunc(guesses, func(g Placement) bool { return g.Type == rules.CredentialsType })
	}
	if len(guesses) == 0 {
		problem := "I cannot tell what " + what + " is for, and none of your products owes evidence."
		return card.Notice(card.Warning, problem+" Send it again "+example)
	}

	var lines []card.Line
	for _, guess := range guesses {
		lines = append(lines, guessLine(guess, submit))
	}
	c := card.Notice(card.Question, "Which evidence is "+what+"?")
	c.Add("", lines...)
	c.Footer = card.Text{card.Plain("Nothing is submitted until you choose. For anything else, send it " + example)}
	return c
}

func guessLine(guess Placement, submit card.Intent) card.Line {
	request := submit.Calls[0].With("product_id", tools.RefOf(guess.ProductVersion))
	submit.Calls = slices.Clone(submit.Calls)
	submit.Calls[0] = request.With("evidence_type", guess.Type)
	return card.Line{
		Text:    card.Text{card.Strong(guess.TypeTitle), card.Plain(" for " + guess.Title())},
		Actions: []card.Action{{Label: "Submit", Intent: submit}},
	}
}
