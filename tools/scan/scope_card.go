package scan

import (
	"cmp"

	"prodsec/tools"
	"prodsec/tools/card"
)

func ScopeName(name string) string { return card.Clip(cmp.Or(name, "(unnamed)"), 80) }

// ScopeNames lists the first few.
func ScopeNames(names []string) string {
	return card.AndMore(tools.Convert(names[:min(len(names), 5)], ScopeName), len(names))
}

// InScope is empty for the scope that has no name.
func InScope(name string) string {
	if name == "" {
		return ""
	}
	return "scope " + ScopeName(name)
}

// scopeLines says how much of each scope was assessed, where there are several.
func scopeLines(parts []Part) []card.Line {
	const shown = 10
	if len(parts) < 2 {
		return nil
	}
	lines := card.Lines(parts[:min(len(parts), shown)], func(p Part) card.Line {
		source := p.Source
		source.Scope = ""
		l := card.NewLine(card.Bullet, card.Strong(ScopeName(p.Scope)), card.Plain("  "+AssessedShare(p.Assessed, p.Components)))
		l.Note = DescribeSource(source)
		if p.Shortfall != "" {
			l.Mark = card.Warning
		}
		return l
	})
	if more := len(parts) - shown; more > 0 {
		lines = append(lines, card.NewLine(card.None, card.Faint("And "+card.Count(more, "more scope")+".")))
	}
	return lines
}

func AssessedShare(assessed, components int) string {
	return card.Number(assessed) + " of " + card.Count(components, "component") + " assessed."
}
