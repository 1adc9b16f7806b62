package agent

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/tools"
)

// The weights of a tool's cues.
const (
	faint  = 1.0
	likely = 2.0
	sure   = 4.0

	maxGap = 4
)

// A cue is a phrase that points to a tool.
type cue struct {
	tool   string
	stems  []string // "..." is a gap
	weight float64
	// argument, if set, is given value when the cue matches.
	argument, value string
}

func parseCues(tool string, weight float64, list string) (cues []cue) {
	for phrase := range strings.SplitSeq(list, ",") {
		phrase, implied, _ := strings.Cut(phrase, "=>")
		c := cue{tool: tool}
		c.argument, c.value, _ = strings.Cut(strings.TrimSpace(implied), "=")
		for _, word := range strings.Fields(phrase) {
			c.stems = append(c.stems, stem(word))
		}
		// A longer phrase says more.
		c.weight = weight * (1 + 0.2*float64(len(c.stems)-1))
		if len(c.stems) > 0 {
			cues = append(cues, c)
		}
	}
	return cues
}

// phrases parses a list of phrases that belong to no tool.
func phrases(list string) []cue { return parseCues("", 0, list) }

func cuesOf(spec tools.Definition) []cue {
	return slices.Concat(
		parseCues(spec.Name, sure, spec.Cues.Sure),
		parseCues(spec.Name, likely, spec.Cues.Likely),
		parseCues(spec.Name, faint, spec.Cues.Faint),
	)
}

// begins reports whether tokens start with the phrase.
func begins(phrase []string, tokens []token) bool {
	switch {
	case len(phrase) == 0:
		return true
	case phrase[0] == "...":
		for gap := 0; gap <= min(maxGap, len(tokens)); gap++ {
			if begins(phrase[1:], tokens[gap:]) {
				return true
			}
		}
		return false
	default:
		return len(tokens) > 0 && tokens[0].stem == phrase[0] && begins(phrase[1:], tokens[1:])
	}
}

// isFixedPhrase reports whether c is several set words, which mean more than the first alone.
func (c cue) isFixedPhrase() bool {
	return len(c.stems) > 1 && !slices.Contains(c.stems, "...") && c.stems[0] != "sign"
}

func (c cue) in(tokens []token) bool {
	for i := range tokens {
		if tokens[i].stem == c.stems[0] && begins(c.stems, tokens[i:]) {
			return true
		}
	}
	return false
}

func anyIn(cues []cue, tokens []token) bool {
	return slices.ContainsFunc(cues, func(c cue) bool { return c.in(tokens) })
}

func anyBegins(cues []cue, tokens []token) bool {
	return slices.ContainsFunc(cues, func(c cue) bool { return begins(c.stems, tokens) })
}

// A match is how strongly some words point to one tool.
type match struct {
	tool      string
	score     float64
	arguments map[string]string
}

func toolsOf(matches []match) []string {
	return tools.Convert(matches, func(m match) string { return m.tool })
}

// rank scores the tools that have a cue in tokens, best first. A tool's strongest
// cue counts in full and the others by half, so that many faint ones do not outweigh a sure one.
func rank(cues []cue, tokens []token) (ranked []match) {
	strongest := map[string]float64{}
	for _, c := range cues {
		if !c.in(tokens) {
			continue
		}
		i := slices.IndexFunc(ranked, func(m match) bool { return m.tool == c.tool })
		if i < 0 {
			i = len(ranked)
			ranked = append(ranked, match{tool: c.tool, arguments: map[string]string{}})
		}
		ranked[i].score += (c.weight + max(0, c.weight-strongest[c.tool])) / 2
		strongest[c.tool] = max(strongest[c.tool], c.weight)
		if c.argument != "" {
			ranked[i].arguments[c.argument] = c.value
		}
	}
	slices.SortStableFunc(ranked, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return ranked
}
