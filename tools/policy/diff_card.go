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
	if len(r.Changes) == 0 {
		return c
	}

	c.Mark = card.Warning
	c.Title = card.Count(len(r.Changes), "product") + " would change"
	c.Add("", verdictsLine(r.Changes))
	for _, group := range groupChanges(r.Changes) {
		c.Add(productNames(group), card.Bullets(describeShift(group[0].Shift))...)
	}
	return c
}

// verdictsLine counts the verdicts that would change.
func verdictsLine(changes []Change) card.Line {
	var lost, gained int
	for _, change := range changes {
		switch {
		case change.WasReady && !change.Ready:
			lost++
		case !change.WasReady && change.Ready:
			gained++
		}
	}
	const format = "%s would stop being READY, and %s would become READY."
	return card.NewLine(card.None, card.Plainf(format, card.Number(lost), card.Number(gained)))
}

// groupChanges puts together the changes that read the same. The groups whose verdict changes come first.
func groupChanges(changes []Change) [][]Change {
	var texts []string // in the order in which they first appear
	byText := map[string][]Change{}
	for _, change := range changes {
		text := strings.Join(describeShift(change.Shift), "\n")
		if byText[text] == nil {
			texts = append(texts, text)
		}
		byText[text] = append(byText[text], change)
	}

	var first, rest [][]Change
	for _, text := range texts {
		group := byText[text]
		if group[0].changesVerdict() {
			first = append(first, group)
		} else {
			rest = append(rest, group)
		}
	}
	return slices.Concat(first, rest)
}

func productNames(group []Change) string {
	const shown = 20
	var names []string
	for _, change := range group[:min(len(group), shown)] {
		detail := change.ProductID
		if change.Status == rules.StatusComplete {
			detail += ", signed off"
		}
		names = append(names, change.Title()+" ("+detail+")")
	}
	return card.AndMore(names, len(group))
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
