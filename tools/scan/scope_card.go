package scan

import (
	"cmp"

	"prodsec/tools"
	"prodsec/tools/card"
)

// ScopeName is how a scope is shown, also if it has no name.
func ScopeName(name string) string { return card.Clip(cmp.Or(name, "(unnamed)"), 80) }

// ScopeNames lists the first few scopes, and counts the others.
func ScopeNames(names []string) string { return firstFew(tools.Convert(names, ScopeName), 5) }

// InScope returns "scope backend", or "" for the scope that has no name.
func InScope(name string) string {
	if name == "" {
		return ""
	}
	return "scope " + ScopeName(name)
}

// AssessedShare returns a sentence such as "2 of 3 components assessed."
func AssessedShare(assessed, components int) string {
	return card.Number(assessed) + " of " + card.Count(components, "component") + " assessed."
}

// scopeLines says how much of each scope was assessed, if there are several.
func scopeLines(scopes []ScopeReport) []card.Line {
	const shown = 10
	if len(scopes) < 2 {
		return nil
	}
	lines := card.Lines(scopes[:min(len(scopes), shown)], scopeLine)
	if more := len(scopes) - shown; more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Count(more, "more scope")+"."))
	}
	return lines
}

func scopeLine(s ScopeReport) card.Line {
	share := AssessedShare(s.Assessed, s.Components)
	line := card.NewLine(card.Bullet, card.Strong(ScopeName(s.Scope)), card.Plain("  "+share))
	if s.Shortfall != "" {
		line.Mark = card.Warning
	}

	source := s.Source
	source.Scope = "" // the line begins with it
	line.Note = DescribeSource(source)
	return line
}
