package search

import "strings"

// Passage finds the part of a Markdown text that is most about the terms: a heading or a paragraph,
// and what follows it, to about size bytes. It also returns the number of its first line.
func Passage(text string, terms []string, size int) (passage string, line int) {
	lines := strings.Split(text, "\n")
	best := 0
	bestScore := 0.0
	for start := 0; start < len(lines); {
		end := sectionEnd(lines, start)
		score := scoreSection(lines[start:end], terms)
		if score > bestScore {
			best = start
			bestScore = score
		}
		start = end
	}

	passage = truncate(strings.Join(lines[best:], "\n"), size)
	return strings.TrimSpace(passage), best + 1
}

// PassageOfLines is [Passage] for a text that does not mark its paragraphs, as from a PDF.
// It begins on a line that has one of the terms, where the next few lines have the most of them.
func PassageOfLines(text string, terms []string, size int) (passage string, line int) {
	const window = 3
	lines := strings.Split(text, "\n")
	best := 0
	bestScore := 0.0
	for start := range lines {
		own := scoreSection(lines[start:start+1], terms)
		if own == 0 {
			continue
		}
		score := own + scoreSection(lines[start:min(start+window, len(lines))], terms)
		if score > bestScore {
			best = start
			bestScore = score
		}
	}

	passage = truncate(strings.Join(lines[best:], "\n"), size)
	return strings.TrimSpace(passage), best + 1
}

// sectionEnd returns where the section that begins at start ends: at the next heading, or after a blank line.
// A blank line among its first two lines does not end it, so a heading stays with its paragraph.
func sectionEnd(lines []string, start int) int {
	for end := start + 1; end < len(lines); end++ {
		startsParagraph := lines[end-1] == "" && end-start > 2
		if startsParagraph || isHeading(lines[end]) {
			return end
		}
	}
	return len(lines)
}

func isHeading(line string) bool { return strings.HasPrefix(line, "#") }

func scoreSection(lines, terms []string) float64 {
	heading := ""
	if isHeading(lines[0]) {
		heading = lines[0]
	}
	weights := Weights(heading, strings.Join(lines, "\n"))

	score := 0.0
	for _, term := range terms {
		score += weights[term]
	}
	return score
}

// truncate cuts text to about size bytes, at the end of a line if that keeps at least half.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	cut := strings.LastIndex(text[:size], "\n")
	if cut < size/2 {
		cut = size
	}
	return strings.ToValidUTF8(text[:cut], "") + " …"
}
