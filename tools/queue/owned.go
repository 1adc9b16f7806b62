package queue

import (
	"errors"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

// Owned is a product, with what its team owes.
type Owned struct {
	readiness.Summary
	Owes          []rules.Blocker `json:"owes"`
	LastSignedOff SignedVersion   `json:"last_signed_off,omitzero"`
}

// A SignedVersion is the last signed-off version of a product that has a newer one, with what its team owes.
type SignedVersion struct {
	tools.ProductVersion
	Owes []rules.Blocker `json:"owes"`
}

func (o Owned) owedCount() int { return len(o.Owes) + len(o.LastSignedOff.Owes) }

// allOwned returns the caller's products. Those on which they owe the most come first.
func allOwned(c *tools.Context) ([]Owned, error) {
	products, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	owned := make([]Owned, len(products))
	for i, f := range products {
		owned[i], err = ownedOf(c, f)
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(owned, func(a, b Owned) int { return b.owedCount() - a.owedCount() })
	return owned, nil
}

func ownedOf(c *tools.Context, f rules.Facts) (Owned, error) {
	verdict := c.Policy.Evaluate(f, c.Now)
	owned := Owned{Summary: readiness.SummaryOf(f, verdict), Owes: owedByTeam(f, verdict)}

	signed, err := c.EarlierSignOff(f.Product.ID)
	if errors.Is(err, store.ErrNotFound) {
		return owned, nil
	}
	if err != nil {
		return Owned{}, err
	}
	owned.LastSignedOff = SignedVersion{
		ProductVersion: tools.ProductVersionOf(signed),
		Owes:           owedByTeam(signed, c.Policy.Evaluate(signed, c.Now)),
	}
	return owned, nil
}

func owedByTeam(f rules.Facts, verdict rules.Verdict) []rules.Blocker {
	owed := []rules.Blocker{}
	for _, b := range verdict.Blockers {
		needsAction := f.Assessment == nil || readiness.NeedsAction(f, b)
		if needsAction && b.WaitingOn == rules.Team {
			owed = append(owed, b)
		}
	}
	return owed
}

// maxOwedShown is how many blockers of a product's current version are listed.
const maxOwedShown = 3

// ownedSections shows a product, then any news of it, then what its team owes.
func ownedSections(o Owned, news []card.Line, now time.Time, apart bool) []card.Section {
	summary := readiness.DrawSummary(o.Summary, o.ProductID, readiness.TargetDate(o.TargetDate))
	open := card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: o.ProductID})
	sections := []card.Section{
		{Apart: apart, Lines: append([]card.Line{summary}, news...), Actions: []card.Action{open}},
	}
	if owed := owedLines(o, now); len(owed) > 0 {
		sections = append(sections, card.Section{Lines: owed})
	}
	return sections
}

func owedLines(o Owned, now time.Time) []card.Line {
	var lines []card.Line
	for _, b := range o.Owes[:min(len(o.Owes), maxOwedShown)] {
		line := readiness.DrawBlocker(o.ProductVersion, b, now)
		line.Text = withAge(card.Clip(b.Text, 200), b, now)
		if b.Kind == rules.BlockUnanswered {
			line.Actions = []card.Action{tools.FormButton("Answer", "answers", o.ProductVersion)}
		}
		lines = append(lines, line)
	}
	if more := len(o.Owes) - len(lines); more > 0 {
		lines[len(lines)-1].Note = "And " + card.Number(more) + " more on its card."
	}

	signed := o.LastSignedOff
	for _, b := range signed.Owes {
		line := readiness.DrawBlocker(signed.ProductVersion, b, now)
		line.Text = withAge(scan.SignedVersion(signed.ProductVersion)+": "+b.Text, b, now)
		lines = append(lines, line)
	}
	return lines
}

func withAge(text string, b rules.Blocker, now time.Time) card.Text {
	return card.Text{card.Plain(text + "  "), card.Faint(card.Age(b.Since, now))}
}
