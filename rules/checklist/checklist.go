// Package checklist finds the passage that a reviewer should read for each check, and what differs between two
// revisions of a document. It says where to look, and never whether the document is good.
package checklist

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/phrase"
)

// A Result is what a document has for one check.
type Result struct {
	Check string `json:"check"`
	Found bool   `json:"found"`
	// Quote is an exact part of the document's text. Under is its heading or column, if that is what matched.
	Quote string `json:"quote"`
	Under string `json:"under,omitempty"`
	Page  int    `json:"page,omitempty"`
}

// A Report has each check in one of its two lists.
type Report struct {
	Checks []Result `json:"checks"`
	// NotChecked names the checks that may be in what is unread. Unread says in a sentence what that is.
	NotChecked []string `json:"not_checked,omitempty"`
	Unread     string   `json:"unread,omitempty"`
}

// A Summary is a report without any of the document's words.
type Summary struct {
	Found      []string `json:"found"`
	NotFound   []string `json:"not_found"`
	NotChecked []string `json:"not_checked"`
	Unread     string   `json:"unread,omitempty"`
}

// Summary names the checks by their outcome.
func (r Report) Summary() Summary {
	s := Summary{Found: []string{}, NotFound: []string{}, Unread: r.Unread}
	s.NotChecked = append([]string{}, r.NotChecked...)
	for _, result := range r.Checks {
		if result.Found {
			s.Found = append(s.Found, result.Check)
		} else {
			s.NotFound = append(s.NotFound, result.Check)
		}
	}
	return s
}

// Run looks for each check. It reports one as not found only if the whole document was read.
func Run(text document.Text, checks []rules.Check) Report {
	report := Report{Checks: []Result{}, Unread: text.Problem()}
	if len(checks) == 0 {
		return report
	}
	o := readOutline(text)
	for _, check := range checks {
		best, found := o.find(check)
		switch {
		case found:
			quote := clip(text.Body[best.start:best.end])
			result := Result{Check: check.Name, Found: true, Quote: quote, Under: best.under}
			result.Page = text.PageAt(best.start)
			report.Checks = append(report.Checks, result)
		case text.Gap != "":
			report.NotChecked = append(report.NotChecked, check.Name)
		default:
			report.Checks = append(report.Checks, Result{Check: check.Name})
		}
	}
	return report
}

// A passage is a part of the text, by its byte offsets.
type passage struct {
	start, end int
	under      string
}

// find prefers what stands under a heading or a label to a sentence that has a phrase.
func (o *outline) find(check rules.Check) (passage, bool) {
	wanted := slices.Concat(check.Headings, check.Phrases)
	matches := o.matches(slices.Concat(check.Phrases, check.Headings)) // of two that are alike, a set keeps the later
	if len(matches) == 0 {
		return passage{}, false
	}
	alone := slices.DeleteFunc(slices.Clone(matches), o.sharesTitle)
	if best, found := firstPassage(alone, wanted, o.passageUnder); found {
		return best, true
	}
	shared := slices.DeleteFunc(matches, func(m phrase.Match) bool { return !o.sharesTitle(m) })
	if best, found := firstPassage(shared, wanted[:min(len(wanted), mostTelling)], o.passageUnder); found {
		return best, true
	}
	return firstPassage(o.matches(check.Phrases), check.Phrases, o.passageAround)
}

// mostTelling is how many of a check's first words count in a heading that they share.
const mostTelling = 3

// matches leaves out what the document denies.
func (o *outline) matches(phrases []string) []phrase.Match {
	all := o.parsed.Find(phrase.NewSet(phrases...))
	return slices.DeleteFunc(all, func(m phrase.Match) bool { return m.Stance == phrase.Denied })
}

// sharesTitle is true for the second subject of a heading such as "Actors and data flows", whose section
// begins with the first.
func (o *outline) sharesTitle(m phrase.Match) bool {
	return strings.HasSuffix(o.body[:m.Start], " and ") || strings.HasSuffix(o.body[:m.Start], " & ")
}

// firstPassage tries the matches of each phrase in turn.
func firstPassage(matches []phrase.Match, phrases []string, try func(phrase.Match) (passage, bool)) (passage, bool) {
	for _, wanted := range phrases {
		for _, m := range matches {
			if m.Phrase != wanted {
				continue
			}
			if p, found := try(m); found {
				return p, true
			}
		}
	}
	return passage{}, false
}
