package agent

import (
	"cmp"
	"context"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"prodsec/tools"
)

// changeVerbs say that something was changed.
const changeVerbs = `marked|updated|cancell?ed|submitted|registered|created|opened|changed|set|bumped|moved|renamed|` +
	`snoozed|reassigned|added|recorded|filed|closed|requested`

var (
	// noVulnerabilities is never allowed. The card says what was not assessed, and prose would leave that out.
	noVulnerabilities = anyOf(
		`\b(?:no|0|zero|free (?:of|from)|without(?: any)?|(?:\w+n['’]t|not) \w+ any) (?:[\w-]+,? ){0,3}`+
			`(?:vuln|CVE|findings|security (?:issue|flaw|hole))`,
		`(?:\bnot|n['’]t) (?:\w+ )?(?:affected|vulnerable|exposed|impacted)\b`,
		`\bunaffected\b`,
		`\b(?:is|are|looks?|came back) clean\b`,
		`\b(?:no(?:ne of (?:the|our|your))? (?:\w+ )?products?|nobody|no one) (?:\w+ )?`+
			`(?:ships?|uses?|affected|vulnerable)\b`,
	)
	// documentIsSafe is never allowed beside a scan, because a scan finds only known patterns.
	documentIsSafe = anyOf(
		`\b(?:is|are|looks?|seems?|appears?)(?: to be)?(?: \w+ly)? (?:safe|clean|fine|harmless|secure)\b`,
		`\bno (?:\w+ )?(?:issues|problems|risks|secrets|threats)\b`,
		`\bnothing (?:was )?found\b`,
	)
	// modelMadeChange is never allowed, because the model can only propose a change.
	modelMadeChange = anyOf(
		`\bI(?: have|['’]ve)? (?:now |just |successfully )?` +
			`(?:` + changeVerbs + `|accepted|approved|granted|signed|waived)\b`,
	)
	// changeWasMade is not allowed if the question spoke of a change. The model writes prose only if it proposed none.
	changeWasMade = anyOf(
		`\b(?:ha(?:s|ve) (?:now |just )?been|was|were|(?:is|are) now|I(?: have|['’]ve)?|successfully) `+
			`(?:`+changeVerbs+`|made|completed?)\b`,
		`\bis cancell?ed\b`,
		`\bwas successful\b`,
		`^done\b`,
	)
	// nothingWas is the start of "nothing was changed", which changeWasMade would otherwise match.
	nothingWas = anyOf(`\b(?:nothing|no \w+) (?:ha(?:s|ve) been|was|were)\b`)
)

// anyOf compiles a pattern that matches any of the alternatives, in any letter case.
func anyOf(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(alternatives, "|"))
}

// checkProse checks the model's prose against this turn's results.
// It returns what is wrong, in words for the model, or "" if the prose can be shown.
func (t *turn) checkProse(ctx context.Context, p plan, prose string) (fault string) {
	known := sync.OnceValue(func() string {
		// The look-up of the question's names is a result too, and the model was given its ids.
		resolvedIDs := tools.Convert(p.resolved(), subject.ref)
		return t.resultText() + "\n" + strings.Join(resolvedIDs, " ")
	})

	prose = normalize(prose)
	unmarked := markdownMarks.ReplaceAllString(linkPattern.ReplaceAllString(prose, ""), "")
	if link := cmp.Or(unknownLink(prose, known), unknownLink(unmarked, known)); link != "" {
		return "the link " + link + " is in no tool result"
	}

	words := withoutQuotes(unmarked)
	if id := unknownID(words, known); id != "" {
		return id + " is in no tool result"
	}
	if noVulnerabilities.MatchString(words) {
		return "only a card may say that something has no vulnerability"
	}
	if t.hasScanned() && documentIsSafe.MatchString(words) {
		return "it says that a document is safe, which a scan cannot show"
	}
	if reportsChange(p, words) {
		return "it says that you changed something, and you have not"
	}
	return t.checkClaims(ctx, p, words)
}

func (t *turn) hasScanned() bool {
	return slices.ContainsFunc(t.answer.Calls, func(call tools.Call) bool {
		return t.hasPurpose(call.Tool, tools.ScansDocument)
	})
}

func reportsChange(p plan, prose string) bool {
	if modelMadeChange.MatchString(prose) {
		return true
	}
	return p.speaksOfChange() && changeWasMade.MatchString(nothingWas.ReplaceAllString(prose, ""))
}

// markdownMarks can stand in the middle of a word.
var markdownMarks = regexp.MustCompile("[*`~]|\\[|\\](?:\\([^)]*\\))?|</?\\w+>|\\b_+|_+\\b")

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
