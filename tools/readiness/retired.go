package readiness

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Retirement says since when a product has been out of service.
type Retirement struct {
	At time.Time `json:"at"`
	// Survivor is the name of the product that it was merged into, if it was.
	Survivor string `json:"merged_into_name,omitempty"`
}

// addRetirement replaces the next step of a retired product.
func (s *Standing) addRetirement(p rules.Product, survivor string) {
	if !p.IsRetired() {
		return
	}
	s.Retirement = &Retirement{At: p.RetiredAt}
	s.PatchDue = false
	s.Next = "Nobody needs to act. A reviewer can restore it."
	if p.MergedInto == "" {
		return
	}
	s.Retirement.Survivor = survivor
	s.Next = "Use " + survivor + " (" + p.MergedInto + ") instead."
}

// survivorOf names the product that has taken p's place, if one has.
func survivorOf(c *tools.Context, p rules.Product) (string, error) {
	if !p.IsRetired() || p.MergedInto == "" {
		return "", nil
	}
	survivor, err := c.Product(p.MergedInto)
	return survivor.Product.Name, err
}

// retiredCard is [ProductCard] for a retired product. It leads to the product that took its place, if one did.
func retiredCard(l card.Layout, s Standing, lead Lead, part card.Card) card.Card {
	c := card.Card{
		Mark:     card.Idle,
		Title:    card.Join("RETIRED", s.Title()),
		Subtitle: subtitle(s.ProductVersion),
		Actions:  otherParts(s, lead),
		Footer:   card.Text{card.Plain("As of " + l.DateTime(s.AsOf))},
	}
	what := "Retired on " + l.Date(s.Retirement.At) + "."
	actions := []card.Action{card.FormButton("Restore", "restore_product", s.ProductID)}
	if s.MergedInto != "" {
		c.Title = card.Join("MERGED", s.Title(), "now "+card.Clip(s.Retirement.Survivor, 60))
		what = "Merged into " + s.Retirement.Survivor + " on " + l.Date(s.Retirement.At) + "."
		label := "Open " + card.Clip(s.Retirement.Survivor, 40)
		actions = slices.Insert(actions, 0, card.RequestButton(label, lead.request(s.MergedInto)).AsPrimary())
	}

	lines := []card.Line{
		card.NewLine(card.None, card.Strong(what), card.Plain(" It is not watched, and its gate is closed.")),
	}
	if s.SignOff != nil {
		signed := "It was signed off by " + s.SignOff.By.Label() + " on " + l.Date(s.SignOff.At) + "."
		lines = append(lines, card.PlainLine(signed))
	}
	lines = append(lines, card.NewLine(card.None, card.Strong("Next:"), card.Plain(" "+s.Next)))
	c.Sections = []card.Section{{Lines: lines, Actions: actions}}

	isRecord := lead != LeadReadiness && lead != LeadBlockers && lead != LeadStatus
	if isRecord {
		c.Sections = append(c.Sections, withoutChanges(part)...)
	}
	return c
}

// withoutChanges returns a part's sections, without the buttons that open a form or decide something.
func withoutChanges(part card.Card) []card.Section {
	keepReads := func(actions []card.Action) []card.Action {
		return slices.DeleteFunc(slices.Clone(actions), func(a card.Action) bool {
			return a.Intent.Form != "" || len(a.Intent.About) > 0
		})
	}
	var sections []card.Section
	for _, section := range append(slices.Clone(part.Sections), card.Section{Actions: part.Actions}) {
		section.Actions = keepReads(section.Actions)
		section.Lines = slices.Clone(section.Lines)
		for i := range section.Lines {
			section.Lines[i].Actions = keepReads(section.Lines[i].Actions)
		}
		if section.Heading != "" || len(section.Lines)+len(section.Actions) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

// drawRetired is [DrawSummary] for a retired product.
func drawRetired(s Summary, details []string) card.Line {
	state := "retired"
	if s.MergedInto != "" {
		state = "merged into " + s.MergedInto
	}
	details = slices.DeleteFunc(slices.Clone(details), func(d string) bool { return d == rules.StageRetired.Words() })
	title := card.Strong(card.Clip(s.Title(), 80))
	return card.NewLine(card.Idle, title, card.Plain("  "+state+"  "), card.Faint(card.Join(details...)))
}
