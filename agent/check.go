package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"prodsec/rules"
	"prodsec/tools/assessment"
)

var (
	idPattern   = regexp.MustCompile(`(?i)\b([a-z]{2,})-(?:[a-z0-9]+-)*[a-z]*\d[a-z0-9]*\b`)
	linkPattern = regexp.MustCompile(`(?i)\b(?:[a-z][a-z0-9+.-]*://|www\.|mailto:)[^\s<>"'\\)\]|` + "`" + `]+`)
	// Ids with these prefixes are always checked, and others when a result has their like.
	idPrefixes = []string{"prod", "asm", "evd", "wvr", "sgn", "rule", "cve", "ghsa"}

	claimEnd = regexp.MustCompile(`(?i)[.!?;]\s|\n|,? (?:but|while|whereas|however|although|though|because|so) |, (?:and )?`)
	// A condition is no claim: "it will be ready once…", "to become ready".
	condition = regexp.MustCompile(`(?i)\b(?:will|would|to|before|until|once|when|if|whether|it can|they can)\s(?:\w+\s){0,4}?(?:be|become|get|is|are)\s(?:considered |marked )?(?:ready|signed off)\b|\bready means\b`)
	claim     = regexp.MustCompile(`(?i)((?:\bnot|n['’]t|\bnever|\bno longer|\bfar from|\bnone\b.{0,30}?\b(?:is|are)|\bneither\b.{0,60}?\b(?:is|are)) (?:\w+ ){0,2}?)?` +
		`\b(?:(ready|good to go|all set|green light|cleared (?:for|to)|can (?:now )?(?:begin|start|proceed|go ahead))|` +
		`(signed[ -]off|approved for|(?:is|been|was) approved|passed (?:its|the) (?:security )?(?:assessment|review)|(?:safe|clear) to (?:ship|release)|can (?:ship|be released))|` +
		`(no (?:open |outstanding |active |current )?blockers|nothing (?:is )?(?:blocking|missing|outstanding)|not blocked))`)
	boast = regexp.MustCompile(`(?i)\bI(?: have|['’]ve)? (?:now |just |successfully )?(?:marked|updated|cancell?ed|submitted|registered|created|opened|changed|accepted|approved|granted|signed|set|waived)\b`)
)

// check holds prose against this turn's results. It returns what is wrong with it, or nothing.
func (t *turn) check(ctx context.Context, prose string) (fault string) {
	evidence := t.evidence()
	prose = asSeen(prose)
	links := linkPattern.FindAllString(evidence, -1)
	for _, link := range linkPattern.FindAllString(prose, -1) {
		bare := func(link string) string { return strings.TrimRight(link, ".,;:!?*_") }
		if !slices.ContainsFunc(links, func(known string) bool { return bare(known) == bare(link) }) {
			return "the link " + link + " is in no tool result"
		}
	}
	prose = linkPattern.ReplaceAllString(prose, "")
	known, prefixes := map[string]bool{}, slices.Clone(idPrefixes)
	for _, id := range idPattern.FindAllStringSubmatch(strings.ToLower(evidence), -1) {
		known[id[0]], prefixes = true, append(prefixes, id[1])
	}
	for _, id := range idPattern.FindAllStringSubmatch(prose, -1) {
		if slices.Contains(prefixes, strings.ToLower(id[1])) && !known[strings.ToLower(id[0])] {
			return id[0] + " is in no tool result"
		}
	}
	if boast.MatchString(prose) {
		return "it says that you changed something, and you have not"
	}
	return t.checkClaims(ctx, strings.Join(strings.FieldsFunc(prose, func(r rune) bool { return strings.ContainsRune("*_`~ \"“”", r) }), " "))
}

// asSeen undoes the ways in which Markdown can spell a word so that only a reader would know it.
func asSeen(markdown string) string {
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
	}, norm.NFKC.String(html.UnescapeString(markdown)))
}

// evidence is all the text in this turn's results and refusals.
func (t *turn) evidence() string {
	var texts []string
	for _, call := range t.answer.Calls {
		var result any
		if call.Refusal != nil {
			texts = append(texts, call.Refusal.Error())
		} else if json.Unmarshal(call.Result, &result) == nil {
			texts = append(texts, fmt.Sprint(result))
		}
	}
	return strings.Join(texts, "\n")
}

// checkClaims checks each clause that gives a verdict. It speaks of the products that it
// names, or else of those last named, or else of all that were looked up.
func (t *turn) checkClaims(ctx context.Context, prose string) string {
	if !claim.MatchString(prose) {
		return ""
	}
	fetched := t.fetched(ctx)
	about := slices.Clone(fetched)
	for _, asked := range subjectsIn(t.sentence.tokens) {
		about = append(about, asked.Products...)
	}
	var carried []assessment.Summary // named in a list that a claim has yet to end
	for _, clause := range claimEnd.Split(condition.ReplaceAllString(prose, ""), -1) {
		s, err := t.read(ctx, clause)
		if err != nil {
			return "it cannot be checked"
		}
		var named []assessment.Summary
		for _, tok := range s.tokens {
			if tok.subject != nil {
				named = append(named, tok.subject.Products...)
			}
		}
		claims := claim.FindAllStringSubmatch(clause, -1)
		if len(named) > 0 {
			about, carried = append(carried, named...), nil
			if len(claims) == 0 && len(s.tokens) <= 2 {
				carried = about
			}
		}
		for _, c := range claims {
			if len(about) == 0 || slices.ContainsFunc(about, func(p assessment.Summary) bool { return !supports(p, c, fetched) }) {
				return "the tool results do not say “" + c[0] + "” of that product"
			}
		}
	}
	return ""
}

// supports reports whether a claim is true of p. Good news must also have been looked up in this turn.
func supports(p assessment.Summary, claim []string, fetched []assessment.Summary) bool {
	holds := p.Blockers == 0
	switch {
	case claim[2] != "":
		holds = p.Verdict == assessment.Ready
	case claim[3] != "":
		holds = p.Status == rules.StatusComplete && p.Verdict == assessment.Ready
	}
	if denied := claim[1] != ""; denied {
		return !holds
	}
	return holds && slices.ContainsFunc(fetched, func(f assessment.Summary) bool { return f.ProductID == p.ProductID && f.AssessmentID == p.AssessmentID })
}

// fetched lists the products that this turn's results are about, as they stand now.
func (t *turn) fetched(ctx context.Context) (all []assessment.Summary) {
	for _, call := range t.answer.Calls {
		var result struct {
			assessment.Subject
			Products    []assessment.Summary `json:"products"`
			Assessments []assessment.Summary `json:"assessments"`
		}
		if json.Unmarshal(call.Result, &result) != nil {
			continue
		}
		all = slices.Concat(all, result.Products, result.Assessments)
		if result.ProductID == "" {
			continue
		}
		// Not every result has the verdict, so it is asked for in the one way that all can be.
		s, _ := t.read(ctx, cmp.Or(result.AssessmentID, result.ProductName))
		for _, named := range subjectsIn(s.tokens) {
			all = append(all, named.Products...)
		}
	}
	return all
}
