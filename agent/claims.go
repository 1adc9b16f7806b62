package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools/readiness"
)

// A verdict is one kind of good news about a product, with the ways to give it and to deny it.
type verdict struct {
	affirms, denies *regexp.Regexp
	holds           func(readiness.Summary) bool
}

const negation = `(?:\bnot|n['’]t|\bnever|\bno longer|\bfar from|\b(?:none|neither)\b.{0,60}?\b(?:is|are)) (?:\w+ ){0,2}?`

func newVerdict(good, bad string, holds func(readiness.Summary) bool) verdict {
	return verdict{
		affirms: regexp.MustCompile(`(?i)\b(?:` + good + `)\b|` + negation + `(?:` + bad + `)\b`),
		denies:  regexp.MustCompile(`(?i)` + negation + `(?:` + good + `)\b|\b(?:` + bad + `)\b`),
		holds:   holds,
	}
}

// verdicts are in order: "ready for release" is not the "ready" of the first gate.
var verdicts = []verdict{
	newVerdict(`ready (?:for|to be) sign(?:ed)?[ -]off`, `unready for sign-off`, func(p readiness.Summary) bool {
		return p.Status.Open() && p.Verdict == readiness.Ready && p.Blockers == 0 && (p.Progress == nil || *p.Progress == 100)
	}),
	newVerdict(`signed[ -]off|approved|passed (?:its|the) (?:security )?(?:assessment|review)|(?:assessment|review) (?:is|has been|was) (?:complete|completed|done|finished)|`+
		`(?:ready|safe|clear|good) (?:to|for) (?:ship|shipping|release|launch|production|deploy|go live)|can (?:ship|be released)`, `cannot ship`,
		func(p readiness.Summary) bool {
			return p.Status == rules.StatusComplete && p.Verdict == readiness.Ready
		}),
	newVerdict(`ready|good to go|all set|green light|cleared (?:for|to)|can (?:now )?(?:begin|start|proceed|go ahead)|no missing evidence|`+
		`nothing (?:is )?missing|all (?:\w+ ){0,2}evidence (?:is|has been|was) (?:accepted|provided|in place)`, `can(?:not|['’]t) (?:begin|start|proceed)`,
		func(p readiness.Summary) bool { return p.Verdict == readiness.Ready }),
	newVerdict(`(?:no|0|zero) (?:\w+ )?blockers|nothing (?:is )?(?:blocking|outstanding)|unblocked`, `blocked|(?:any|[1-9]\d*) (?:\w+ )?blockers?`,
		func(p readiness.Summary) bool { return p.Blockers == 0 && p.Status != rules.StatusBlocked }),
}

var (
	clauseEnd = regexp.MustCompile(`(?i)[.!?;]\s|\n|,? (?:and|but|while|whereas|however|although|though|because) |, `)
	// A condition is no claim: "it will be ready once…", "before the assessment can begin".
	condition = regexp.MustCompile(`(?i)\b(?:will|would|to|must|can)(?: not)? (?:be|become|get) (?:considered |marked )?(?:ready|signed off)\b|\bready means\b[^.]*|` +
		`\b(?:before|until|unless|once|whether|if|when|not mean(?: that)?) (?:[\w-]+ ){1,4}?(?:is|are|can) (?:be )?(?:ready|signed off|begin|start|proceed)\b|` +
		`\b(?:once|when|after|if) [^.]*\bcan (?:begin|start|proceed)\b`)
	// otherSubject begins a clause that is about something other than one product. Anything else, such as "the device", may be one.
	otherSubject = regexp.MustCompile(`^\s*(?:Ready to (?:help|assist)|I|I['’]m|[Ww]e|[Ww]e['’]re|(?i:some|several|many|most|a few|others|\d+ (?:of|products)))\b|` +
		`^\s*(?i:(?:the|an?|its|their|your) (?:fix|patch|report|summary|list|card|document|guide|draft|waiver|request|proposal|policy|rule|scan|file)(?:e?s)?)\b`)
	// likewise repeats the claim before it.
	likewise = regexp.MustCompile(`(?i)\b(?:so (?:is|are|has|does)|as is|is too|are too|as well|likewise|same (?:goes )?for)\b`)
)

// A claim is a verdict that prose gives or denies.
type claim struct {
	verdict
	words  string
	denied bool
}

func claimsIn(clause string) (claims []claim) {
	for _, v := range verdicts {
		// Whichever starts earlier has the negation, if there is one.
		for {
			yes, no := v.affirms.FindStringIndex(clause), v.denies.FindStringIndex(clause)
			denied := yes == nil || no != nil && no[0] < yes[0]
			if denied {
				yes = no
			}
			if yes == nil {
				break
			}
			claims, clause = append(claims, claim{v, clause[yes[0]:yes[1]], denied}), clause[:yes[0]]+" "+clause[yes[1]:]
		}
	}
	return claims
}

// checkClaims checks each clause that gives a verdict. It speaks of the products that it names,
// or else of those last named, or else of those that the question is about.
func (t *turn) checkClaims(ctx context.Context, p plan, prose string) string {
	prose = condition.ReplaceAllString(prose, "")
	if len(claimsIn(prose)) == 0 {
		return ""
	}
	var asked []string
	for _, s := range p.subjects {
		if !p.doubtful {
			asked = append(asked, s.ref())
		}
	}
	// Not every result has the verdict and the count of blockers, so its product is looked up with the names.
	fetched, shown := t.fetched()
	parts := clauseEnd.Split(prose, -1)
	sentences, err := t.readNames(ctx, slices.Concat(parts, asked, shown)...)
	if err != nil {
		return "it cannot be checked"
	}
	fetched = append(fetched, productsIn(sentences[len(parts)+len(asked):]...)...)
	var (
		about    = productsIn(sentences[len(parts):][:len(asked)]...)
		listed   []readiness.Summary // names that a claim has yet to follow
		previous []claim
	)
	for i, clause := range parts {
		s := sentences[i]
		claims, named := claimsIn(clause), productsIn(s)
		if len(claims) == 0 && len(named) > 0 && likewise.MatchString(clause) {
			claims = previous
		}
		switch isPart := hasAny(s.tokens, wordSet{"{service}": true, "{evidence}": true}); {
		case len(named) > 0 && len(claims) == 0 && len(s.tokens) <= 2:
			listed = append(listed, named...)
		case len(named) > 0:
			about, listed = slices.Concat(listed, named), nil
		case otherSubject.MatchString(clause), isPart && !slices.ContainsFunc(claims, isReadiness):
			continue
		}
		if len(claims) > 0 {
			previous = claims
		}
		for _, c := range claims {
			if !c.isFounded(about, fetched) {
				return "the tool results do not say “" + c.words + "” of a product that you have named"
			}
		}
	}
	return ""
}

func isReadiness(c claim) bool { return strings.Contains(strings.ToLower(c.words), "ready") }

// isFounded reports whether the claim is true of every product that it is about. Good news must
// also have been looked up in this turn, and say whose it is; bad news may be of whatever was.
func (c claim) isFounded(about, fetched []readiness.Summary) bool {
	if len(about) == 0 && c.denied {
		about = fetched
	}
	return len(about) > 0 && !slices.ContainsFunc(about, func(p readiness.Summary) bool {
		lookedUp := slices.ContainsFunc(fetched, func(f readiness.Summary) bool { return f.ProductID == p.ProductID && f.AssessmentID == p.AssessmentID })
		return c.holds(p) == c.denied || !c.denied && !lookedUp
	})
}

func productsIn(sentences ...sentence) (all []readiness.Summary) {
	for _, s := range sentences {
		for _, tok := range s.tokens {
			if tok.subject != nil {
				all = append(all, tok.subject.Products...)
			}
		}
	}
	return all
}

// fetched gives the products that this turn's results list, and names those that a whole result is about.
func (t *turn) fetched() (listed []readiness.Summary, refs []string) {
	for _, call := range t.answer.Calls {
		var result struct {
			readiness.Summary
			Products    []readiness.Summary `json:"products"`
			Assessments []readiness.Summary `json:"assessments"`
		}
		if json.Unmarshal(call.JSON(), &result) != nil {
			continue
		}
		listed = slices.Concat(listed, result.Products, result.Assessments)
		if result.ProductID != "" {
			refs = append(refs, cmp.Or(result.AssessmentID, result.ProductName))
		}
	}
	return listed, refs
}
