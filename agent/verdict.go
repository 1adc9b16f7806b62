package agent

import (
	"regexp"
	"strings"

	"prodsec/rules"
	"prodsec/tools/readiness"
)

// A verdict is one kind of good news about a product, with the ways in which prose can give it or deny it.
type verdict struct {
	affirms, denies *regexp.Regexp
	holds           func(readiness.Summary) bool
}

const negation = `(?:\bnot|n['’]t|\bnever|\bno longer|\bfar from|\b(?:none|neither)\b.{0,60}?\b(?:is|are)) ` +
	`(?:\w+ ){0,2}?`

// newVerdict takes the patterns for the good news and for its opposite. It adds the negation of each.
func newVerdict(holds func(readiness.Summary) bool, good, bad string) verdict {
	good = `(?:` + good + `)\b`
	bad = `(?:` + bad + `)\b`
	return verdict{
		affirms: anyOf(`\b`+good, negation+bad),
		denies:  anyOf(negation+good, `\b`+bad),
		holds:   holds,
	}
}

// verdicts are tried in this order, because "ready for release" is not the "ready" of the first gate.
var verdicts = []verdict{
	newVerdict(
		isReadyForSignOff,
		`ready (?:for|to be) sign(?:ed)?[ -]off`,
		`unready for sign-off`,
	),
	newVerdict(
		isSignedOff,
		`signed[ -]off|approved|passed (?:its|the) (?:security )?(?:assessment|review)|`+
			`(?:assessment|review) (?:is|has been|was) (?:complete|completed|done|finished)|`+
			`(?:ready|safe|clear|good) (?:to|for) (?:ship|shipping|release|launch|production|deploy|go live)|`+
			`can (?:ship|be released)`,
		`cannot ship`,
	),
	newVerdict(
		isReady,
		`ready|good to go|all set|green light|cleared (?:for|to)|can (?:now )?(?:begin|start|proceed|go ahead)|`+
			`no missing evidence|nothing (?:is )?missing|`+
			`all (?:\w+ ){0,2}evidence (?:is|has been|was) (?:accepted|provided|in place)`,
		`can(?:not|['’]t) (?:begin|start|proceed)`,
	),
	newVerdict(
		isUnblocked,
		`(?:no|0|zero) (?:\w+ )?blockers|nothing (?:is )?(?:blocking|outstanding)|unblocked`,
		`blocked|(?:any|[1-9]\d*) (?:\w+ )?blockers?`,
	),
}

func isReady(p readiness.Summary) bool { return p.Verdict == readiness.Ready }

func isReadyForSignOff(p readiness.Summary) bool {
	isTested := p.Progress == nil || *p.Progress == 100
	return p.Status.Open() && isReady(p) && p.Blockers == 0 && isTested
}

func isSignedOff(p readiness.Summary) bool { return p.Status == rules.StatusComplete && isReady(p) }

func isUnblocked(p readiness.Summary) bool { return p.Blockers == 0 && p.Status != rules.StatusBlocked }

// A claim is a verdict that prose gives or denies.
type claim struct {
	verdict
	words  string
	denied bool
}

// claimsIn finds every claim in a text. It cuts each one out, so that no words count twice.
func claimsIn(text string) []claim {
	var claims []claim
	for _, v := range verdicts {
		for {
			span, denied := v.find(text)
			if span == nil {
				break
			}
			start, end := span[0], span[1]
			claims = append(claims, claim{verdict: v, words: text[start:end], denied: denied})
			text = text[:start] + " " + text[end:]
		}
	}
	return claims
}

// find returns the first place where text gives or denies the verdict, or nil.
// "Not ready" matches both patterns. The match that starts earlier is the one that has the negation.
func (v verdict) find(text string) (span []int, denied bool) {
	affirmation := v.affirms.FindStringIndex(text)
	denial := v.denies.FindStringIndex(text)
	if affirmation == nil || denial != nil && denial[0] < affirmation[0] {
		return denial, true
	}
	return affirmation, false
}

func (c claim) saysReady() bool { return strings.Contains(strings.ToLower(c.words), "ready") }
