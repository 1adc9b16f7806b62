package document

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// dropHidden removes the characters that a reader would not see, and reports each line that had any.
func dropHidden(text string) (visible string, findings []Finding) {
	lines := strings.Split(text, "\n")
	for n, line := range lines {
		if !strings.ContainsFunc(line, isInvisible) {
			continue
		}

		var kept, hidden []rune
		runes := []rune(line)
		for i, r := range runes {
			if isInvisible(r) && !isLegitimate(runes, i) {
				hidden = append(hidden, r)
			} else {
				kept = append(kept, r)
			}
		}
		lines[n] = string(kept)
		if len(hidden) > 0 {
			findings = append(findings, Finding{Line: n + 1, Kind: Hidden, Reason: describeHidden(hidden)})
		}
	}
	return strings.Join(lines, "\n"), findings
}

func isInvisible(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isLegitimate reports whether the invisible character at i is needed, in an emoji or in a script that uses joiners.
func isLegitimate(runes []rune, i int) bool {
	if i == 0 {
		return false
	}
	before := runes[i-1]
	switch runes[i] {
	case '\ufe0e', '\ufe0f': // variation selectors
		return !isInvisible(before) && !unicode.IsLetter(before)
	case '\u200c', '\u200d', '\u200e', '\u200f': // joiners and direction marks
		if before == '\ufe0f' {
			return true
		}
		return before > unicode.MaxASCII && !isInvisible(before) && !unicode.Is(unicode.Latin, before)
	default:
		return false
	}
}

func describeHidden(hidden []rune) string {
	has := func(first, last rune) bool {
		return slices.ContainsFunc(hidden, func(r rune) bool { return r >= first && r <= last })
	}
	effect := "cannot be seen"
	switch {
	case has(0xe0020, 0xe007e): // tag characters
		effect = "spell out text that a model reads and a person cannot"
	case has(0x202a, 0x202e), has(0x2066, 0x2069): // bidirectional controls
		effect = "change the order in which text is shown"
	case has(0x1b, 0x1b): // escape
		effect = "can control a terminal"
	}
	return fmt.Sprintf("has characters that %s (%d, the first %U)", effect, len(hidden), hidden[0])
}
