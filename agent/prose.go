package agent

import (
	"cmp"
	"context"
	"html"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"prodsec/agent/route"
	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
)

const proseWithheld = "I left out the model's words, because I could not confirm them against what the tools said."

// mayShowProse reports whether the model may word this answer. It may only if every result is a document, a control or
// an attached server's, and the question cannot be about a product. So its words cannot stand in for a verdict.
func (t *turn) mayShowProse() bool {
	hasOtherResult := slices.ContainsFunc(t.answer.Calls, func(call tools.Call) bool { return !isSource(call) })
	return len(t.answer.Calls) > 0 && !hasOtherResult && t.plan.Outcome != route.Change && !t.mayBeAboutProduct()
}

func isSource(call tools.Call) bool {
	switch result := call.Value.(type) {
	case tools.OutsideResult:
		return !result.Failed
	case tools.DocumentResult, tools.SearchResult:
		return true
	case tools.SourcedResult:
		return call.Product() == ""
	default:
		return false
	}
}

// mayBeAboutProduct reports whether the question names a product, or is too long to tell. If it names no document or
// control, it may also be about the thread's product, or about some product whose verdict it asks for.
func (t *turn) mayBeAboutProduct() bool {
	q := t.plan.Question
	if namesProduct(q) || len(t.plan.Unknown) > 0 || len(t.Text) > maxRouted {
		return true
	}
	if q.Has(question.Document, question.Control) {
		return false
	}
	threadHasProduct := slices.ContainsFunc(t.earlier, func(e store.Turn) bool { return len(e.Products) > 0 })
	return threadHasProduct || slices.ContainsFunc(q.Values, isVerdict)
}

func namesProduct(q question.Question) bool {
	return q.Has(question.Product) || q.MayNameProduct()
}

func isVerdict(v question.Value) bool {
	return v.IsState(question.Ready, question.ReadyToStart, question.SignOffDue, question.SignedOff, question.AtRisk,
		question.Blocked, question.Vulnerable)
}

// documentIsSafe is never allowed beside a scan, because a scan finds only known patterns.
var documentIsSafe = anyOf(
	`\b(?:is|are|looks?|seems?|appears?)(?: to be)?(?: \w+ly)? (?:safe|clean|fine|harmless|secure)\b`,
	`\bno (?:\w+ )?(?:issues|problems|risks|secrets|threats)\b`,
	`\bnothing (?:was )?found\b`,
)

// anyOf returns a pattern that matches any of the alternatives, in any letter case.
func anyOf(alternatives ...string) *lazyregexp.Regexp {
	return lazyregexp.New(`(?i)` + strings.Join(alternatives, "|"))
}

// checkProse checks the model's prose against this turn's results.
// It returns what is wrong, in words for the model, or "" if the prose can be shown.
func (t *turn) checkProse(ctx context.Context, prose string) (fault string) {
	known := t.resultText(t.answer.Calls)
	prose = normalize(prose)
	unmarked := markdownMarks.ReplaceAllString(linkPattern.ReplaceAllString(prose, ""), "")
	if link := cmp.Or(unknownLink(prose, known), unknownLink(unmarked, known)); link != "" {
		return "the link " + link + " is in no tool result"
	}

	words := withoutQuotes(unmarked)
	if id := unknownID(words, known); id != "" {
		return id + " is in no tool result"
	}
	if t.hasScanned() && documentIsSafe.MatchString(words) {
		return "it says that a document is safe, which a scan cannot show"
	}
	for _, name := range strangers(t.plan.Question) {
		if quotes(words, name.Text) && !quotes(known, name.Text) {
			return "“" + name.Text + "” is in no tool result"
		}
	}

	read, err := t.route(ctx, words, nil)
	if err != nil || len(words) > maxRouted {
		return "it cannot be checked"
	}
	if namesProduct(read.Question) {
		return "it names a product, and only a card may speak of one"
	}
	return ""
}

func (t *turn) hasScanned() bool {
	return slices.ContainsFunc(t.answer.Calls, func(call tools.Call) bool {
		return t.hasPurpose(call.Tool, tools.ScansDocument)
	})
}

// markdownMarks can stand in the middle of a word.
var markdownMarks = lazyregexp.New("[*`~]|\\[|\\](?:\\([^)]*\\))?|</?\\w+>|\\b_+|_+\\b")

// normalize undoes entities, escapes and invisible characters, so that a check sees the words that a reader sees.
func normalize(markdown string) string {
	text := norm.NFKC.String(html.UnescapeString(markdown))
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\\' || unicode.Is(unicode.Cf, r):
			return -1
		case r == '\u2010' || r == '\u2011':
			return '-'
		case r != '\n' && unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

// withoutQuotes replaces each run of quotation marks, underscores and spaces with one space.
func withoutQuotes(text string) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune("_ \"“”", r) }
	return strings.Join(strings.FieldsFunc(text, isSeparator), " ")
}
