package sbom

import (
	"slices"
	"strings"
	"unicode"
)

// printable turns text from a file into one line of limited length.
func printable(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return strings.TrimSpace(strings.Map(graphicOrSpace, text))
}

func graphicOrSpace(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}

// printables applies [printable] to each text, in place.
func printables(texts []string) []string {
	for i, text := range texts {
		texts[i] = printable(text)
	}
	return texts
}

// copyTogether replaces the texts with parts of one new string. They may be parts of longer ones, such as a package URL
// and what was unescaped from it, which then need not stay in memory.
func copyTogether(texts []*string) {
	size := 0
	for _, text := range texts {
		size += len(*text)
	}
	var all strings.Builder
	all.Grow(size)
	for _, text := range texts {
		start := all.Len()
		all.WriteString(*text)
		*text = all.String()[start:]
	}
}

func nonEmpty(texts ...string) (kept []string) {
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// appendNew appends text unless it is empty or a duplicate, or the list has maxAliases items.
func appendNew(list []string, text string) []string {
	if text == "" || len(list) >= maxAliases || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// Union returns the texts of all the lists, sorted and without duplicates.
func Union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	return slices.Compact(all)
}
