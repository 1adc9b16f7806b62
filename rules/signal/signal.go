// Package signal finds a policy's signals in documents and SBOMs.
//
// A wrong suggestion costs more than a missed one. So a phrase counts only where the document states it, and a long
// document must claim it of its own subject or state it several times, unless the question is about what it relies on.
package signal

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/phrase"
	"prodsec/rules/sbom"
	"prodsec/rules/secret"
)

// Format must be raised whenever the same signals would give other clues. Stored evidence is then read again.
const Format = "2"

// InSBOM returns a clue for each question to which a shipped component points.
func InSBOM(p *rules.Policy, d sbom.Document) []rules.Clue {
	candidates := d.Candidates()
	var clues []rules.Clue
	for _, field := range p.Fields() {
		clue := rules.Clue{Field: field}
		for _, signal := range p.Signals(field).Packages {
			i := slices.IndexFunc(candidates, sbom.NewPattern(signal).Matches)
			if i < 0 {
				continue
			}
			if clue.Quote == "" {
				clue.Quote = candidates[i].AsWritten()
			}
			clue.Signals = append(clue.Signals, signal)
			clue.Components = append(clue.Components, candidates[i].Label())
		}
		if len(clue.Signals) > 0 {
			clues = append(clues, clue)
		}
	}
	return clues
}

// InDocument returns a clue for each question to which the document says yes.
func InDocument(p *rules.Policy, d document.Text) []rules.Clue {
	text := phrase.Read(d.Body)
	var clues []rules.Clue
	for _, field := range p.Fields() {
		phrases := p.Signals(field).Phrases
		if len(phrases) == 0 {
			continue
		}
		stated := convincing(text.Find(phrase.NewSet(phrases...)), d, aboutOthers[field])
		if len(stated) == 0 {
			continue
		}

		best := mostTelling(stated)
		clue := rules.Clue{Field: field, Excerpt: ExcerptOf(d, best)}
		for _, m := range stated {
			clue.Signals = append(clue.Signals, m.Phrase)
		}
		slices.Sort(clue.Signals)
		clue.Signals = slices.Compact(clue.Signals)
		clues = append(clues, clue)
	}
	return clues
}

const (
	// shortDocument, in bytes, is about a page. In one so short, a single statement is not a passing mention.
	shortDocument = 3000
	// enough is how many statements a longer one needs, if none of them is a claim.
	enough = 3
)

// aboutOthers are the questions about what a product relies on, and not about what it is. Their signals are someone
// else's by nature, and a document seldom names one twice. So one statement in prose is enough.
var aboutOthers = map[string]bool{"has_third_party_components": true, "has_internet_connectivity": true}

// convincing returns the matches that are statements, if together they say yes.
// A denial counts against all but a claim.
func convincing(matches []phrase.Match, d document.Text, isAboutOthers bool) []phrase.Match {
	isDiagram := d.Format == document.DrawIO // its labels look like headings, and none is a passing mention
	var stated []phrase.Match
	weights := map[string]int{} // by sentence, since a page's header is repeated
	for _, m := range matches {
		if m.Stance == phrase.Denied {
			weights[m.Quote] = -1
		}
		if m.Stance == phrase.Stated && (!m.Foreign || isAboutOthers) && (!m.InHeading || isDiagram) {
			weights[m.Quote] = 1
			stated = append(stated, m)
		}
	}

	weight := 0
	for _, w := range weights {
		weight += w
	}
	needed := enough
	if len(d.Body) <= shortDocument || isDiagram || isAboutOthers && slices.ContainsFunc(stated, isProse) {
		needed = 1
	}
	if weight < needed && !slices.ContainsFunc(stated, isClaimed) {
		return nil
	}
	return stated
}

// mostTelling returns the first claim, or else the first statement in prose, or else the first.
func mostTelling(stated []phrase.Match) phrase.Match {
	if i := slices.IndexFunc(stated, isClaimed); i >= 0 {
		return stated[i]
	}
	return stated[max(slices.IndexFunc(stated, isProse), 0)]
}

func isClaimed(m phrase.Match) bool { return m.Claimed }

// isProse is false for code, and for an entry of a list of links.
func isProse(m phrase.Match) bool {
	return !m.InCode && !strings.HasPrefix(strings.TrimLeft(m.Quote, "* "), "[")
}

// ExcerptOf quotes a match. It stops at a masked secret, since the mask is not in the file.
func ExcerptOf(d document.Text, m phrase.Match) rules.Excerpt {
	quote, found := m.Quote, d.Body[m.Start:m.End]
	for part := range strings.SplitSeq(m.Quote, secret.Masked) {
		if strings.Contains(part, found) {
			quote = strings.TrimSpace(part)
			break
		}
	}
	return rules.Excerpt{Quote: quote, Page: d.PageAt(m.Start)}
}
