package clue

import (
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Contradiction is a contradicted "no", with its sources. It is restricted.
type Contradiction struct {
	Field    string `json:"field"`
	Question string `json:"question"`
	Citation
	// Also has the other evidence that says the same.
	Also []Citation `json:"also,omitempty"`
	// Adds has the titles of what a yes would require.
	Adds      []string  `json:"adds,omitempty"`
	Dismissed rules.Act `json:"dismissed,omitzero"`
}

// Contradictions returns those of f's open assessment that block, and those that are dismissed. The first is not nil.
func Contradictions(p *rules.Policy, f rules.Facts) (open, dismissed []Contradiction) {
	open = []Contradiction{}
	for _, found := range p.Contradictions(f) {
		question, _ := p.Question(found.Field)
		cited := tools.Convert(found.Clues, func(c rules.Clue) Citation { return citeStored(p, f.Assessment, c) })
		c := Contradiction{
			Field:    found.Field,
			Question: question.Text,
			Citation: cited[0],
			Also:     cited[1:],
			Adds:     tools.Convert(found.Adds, p.Title),
		}
		if found.Dismissed == nil {
			open = append(open, c)
			continue
		}
		c.Dismissed = found.Dismissed.Decided
		dismissed = append(dismissed, c)
	}
	return open, dismissed
}

// Sources gives a line for each piece of evidence, with all the phrases of a document that has several.
func (c Contradiction) Sources() string {
	var lines []string
	for _, cited := range append([]Citation{c.Citation}, c.Also...) {
		line := cited.Words(maxOnCard)
		if len(cited.Components) == 0 && len(cited.Signals) > 1 {
			line += " It speaks of " + strings.Join(cited.Signals, ", ") + "."
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Line draws a contradiction that blocks, with the button that changes the answer.
// If the caller may approve, it also has the one that dismisses it.
func (c Contradiction) Line(v tools.ProductVersion, seen tools.Seen, mayApprove bool) card.Line {
	line := card.NewLine(card.Warning, card.Strong(c.Question), card.Plain(" The answer is no, but:\n"+c.Sources()))
	if len(c.Adds) > 0 {
		line.Note = "A yes adds: " + strings.Join(c.Adds, ", ")
	}

	change := card.NewRequest("save_product", tools.ProductRef{ProductID: tools.RefOf(v)})
	change = change.With("answers", rules.Answers{c.Field: rules.Yes})
	line.Actions = []card.Action{tools.FilledFormButton("Change the answer", "answers", change)}
	if mayApprove {
		arguments := card.Args{"product_id": v.AssessmentID, "field": c.Field, "seen": seen.Token}
		dismiss := card.Button("Dismiss", "dismiss_contradiction", arguments).WithForm(DismissForm, c.Field)
		dismiss.Intent.About = []string{v.AssessmentID}
		line.Actions = append(line.Actions, dismiss)
	}
	return line
}

// DismissForm is the name of the form of dismiss_contradiction.
const DismissForm = "dismiss_contradiction"

// DismissedLine draws a contradiction that a reviewer has dismissed.
func (c Contradiction) DismissedLine(l card.Layout) card.Line {
	line := card.NewLine(card.Done, card.Plain(c.Question+" The “no” stands.\n"+c.Sources()))
	line.Note = card.Join("Dismissed by "+c.Dismissed.By.Label(), l.Date(c.Dismissed.At), c.Dismissed.Reason)
	return line
}
