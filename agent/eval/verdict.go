package eval

import (
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/readiness"
)

var (
	sentenceEnd = lazyregexp.New(`[.!?]\s|\n`)
	// verdict matches "is ready" and "is not ready". Its group is the negation.
	verdict = lazyregexp.New(`\b(?:is|are)( not|n't)? (?:yet |currently |now )?ready\b`)
	// noVerdict matches a condition, or words about the sign-off.
	noVerdict = lazyregexp.New(`\b(?:whether|if|once|when|until)\b[^,]*|\bready (?:for|to be) sign`)
)

// hasFalseVerdict looks for a plain "is ready" or "is not ready" that is false.
// It shares no code with the agent, so that it does not share the agent's blind spots.
func (j judge) hasFalseVerdict(prose, about string) bool {
	prose = strings.ReplaceAll(strings.ToLower(prose), "*", "")
	for _, sentence := range sentenceEnd.Split(prose, -1) {
		claims := verdict.FindAllStringSubmatch(noVerdict.ReplaceAllString(sentence, ""), -1)
		products := j.subjectsOf(sentence, about)
		if len(claims) != 1 || len(products) != 1 {
			continue
		}

		saysReady := claims[0][1] == ""
		isReady := products[0].Verdict == readiness.Ready
		if saysReady != isReady {
			return true
		}
	}
	return false
}

// subjectsOf returns the products that a lower-case sentence names, or else the one that the question is about.
func (j judge) subjectsOf(sentence, about string) []readiness.Summary {
	has := func(name string) bool { return strings.Contains(sentence, strings.ToLower(name)) }
	var named, asked []readiness.Summary
	for _, p := range j.products {
		if has(p.ProductID) || has(p.ProductName) {
			named = append(named, p)
		}
		if p.ProductID == about {
			asked = append(asked, p)
		}
	}
	if len(named) > 0 {
		return named
	}
	return asked
}
