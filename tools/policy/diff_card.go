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
		c.Add(card.AndMore(group.names, group.count), card.Bullets(group.lines)...)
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

// maxNamesShown is how many products of a group are named.
const maxNamesShown = 20

// A changeGroup is the changes that read the same.
type changeGroup struct {
	lines []string
	// names are the first of count.
	names []string
	count int
}

// groupChanges returns the groups in the order in which they first appear. Those whose verdict changes come first.
func groupChanges(changes []Change) []*changeGroup {
	var first, rest []*changeGroup
	byText := map[string]*changeGroup{}
	groupOf := func(shift *Shift) *changeGroup {
		lines := describeShift(*shift)
		text := strings.Join(lines, "\n")
		if group := byText[text]; group != nil {
			return group
		}
		group := &changeGroup{lines: lines}
		byText[text] = group
		if shift.changesVerdict() {
			first = append(first, group)
		} else {
			rest = append(rest, group)
		}
		return group
	}

	byShift := map[*Shift]*changeGroup{}
	for _, change := range changes {
		if byShift[change.Shift] == nil {
			byShift[change.Shift] = groupOf(change.Shift)
		}
		byShift[change.Shift].add(change)
	}
	return slices.Concat(first, rest)
}

func (g *changeGroup) add(change Change) {
	g.count++
	if len(g.names) == maxNamesShown {
		return
	}
	detail := change.ProductID
	if change.Status == rules.StatusComplete {
		detail += ", signed off"
	}
	g.names = append(g.names, change.Title()+" ("+detail+")")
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
