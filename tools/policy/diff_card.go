package policy

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// comparisonCard draws what another policy would change, for a terminal. Products with the same change share a section.
func comparisonCard(_ card.Layout, r Comparison) card.Card {
	if r.From == r.To {
		return card.Notice(card.None, "No product would change: that is the policy in force already, "+r.To+".")
	}

	const subtitle = "From policy %s to %s, over %s. Nothing has been changed."
	c := card.Card{
		Title:    "No product would change",
		Subtitle: card.Text{card.Plainf(subtitle, r.From, r.To, card.Count(r.Products, "product"))},
	}
	c.Add("Settings", card.Lines(r.Settings, card.WarningLine)...)
	if len(r.groups) == 0 {
		return c
	}

	var (
		all, lost, gained int
		first, rest       []*changeGroup // those whose verdict changes come first
	)
	for _, group := range r.groups {
		all += group.count
		switch shift := group.shifts[0]; {
		case !shift.changesVerdict():
			rest = append(rest, group)
		case shift.WasReady:
			lost += group.count
			first = append(first, group)
		default:
			gained += group.count
			first = append(first, group)
		}
	}

	c.Mark = card.Warning
	c.Title = card.Count(all, "product") + " would change"
	const verdicts = "%s would stop being READY, and %s would become READY."
	c.Add("", card.NewLine(card.None, card.Plainf(verdicts, card.Number(lost), card.Number(gained))))
	for _, group := range slices.Concat(first, rest) {
		c.Add(card.AndMore(tools.Convert(group.examples, exampleName), group.count), card.Bullets(group.lines)...)
	}
	return c
}

func exampleName(v tools.ProductVersion) string {
	detail := v.ProductID
	if v.Status == rules.StatusComplete {
		detail += ", signed off"
	}
	return v.Title() + " (" + detail + ")"
}

func describeShift(s Shift) []string {
	var lines []string
	switch {
	case s.WasReady && !s.Ready:
		lines = append(lines, "READY → NOT READY")
	case !s.WasReady && s.Ready:
		lines = append(lines, "NOT READY → READY")
	}
	switch {
	case s.CouldSignOff && !s.CanSignOff:
		lines = append(lines, "Would no longer meet all that a sign-off needs")
	case !s.CouldSignOff && s.CanSignOff:
		lines = append(lines, "Would meet all that a sign-off needs")
	}

	addList := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+strings.Join(items, "; "))
		}
	}
	addList("Added", tools.Convert(s.Added, describeNeed))
	addList("Removed", tools.Convert(s.Removed, describeNeed))
	addList("New blockers", s.NewBlockers)
	addList("Blockers that would go", s.ClearedBlockers)
	return lines
}

func describeNeed(n Need) string {
	terms := describeTerms(n.Terms, n.Advisory)
	if terms == "" {
		return n.Title
	}
	return n.Title + " (" + terms + ")"
}
