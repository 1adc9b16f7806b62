package agent

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"prodsec/tools"
	"prodsec/tools/readiness"
)

var (
	clauseEnd = anyOf(`[.!?;]\s`, `\n`, `,? (?:and|but|while|whereas|however|although|though|because) `, `, `)
	// A condition is not a claim: "it will be ready once…", "before the assessment can begin".
	condition = anyOf(
		`\b(?:will|would|to|must|can)(?: not)? (?:be|become|get) (?:considered |marked )?(?:ready|signed off)\b`,
		`\bready means\b[^.]*`,
		`\b(?:before|until|unless|once|whether|if|when|not mean(?: that)?) (?:[\w-]+ ){1,4}?`+
			`(?:is|are|can) (?:be )?(?:ready|signed off|begin|start|proceed)\b`,
		`\b(?:once|when|after|if) [^.]*\bcan (?:begin|start|proceed)\b`,
	)
	// otherSubject begins a clause that is not about one product. Any other start, such as "the device", may be.
	otherSubject = regexp.MustCompile(`^\s*(?:Ready to (?:help|assist)|I|I['’]m|[Ww]e|[Ww]e['’]re|` +
		`(?i:some|several|many|most|a few|others|\d+ (?:of|products)))\b|` +
		`^\s*(?i:(?:the|an?|its|their|your) ` +
		`(?:fix|patch|report|summary|list|card|document|guide|draft|waiver|request|proposal|policy|rule|scan|file)` +
		`(?:e?s)?)\b`)
	// likewise repeats the claim before it.
	likewise = anyOf(`\b(?:so (?:is|are|has|does)|as is|is too|are too|as well|likewise|same (?:goes )?for)\b`)

	// partsOfProduct are the names whose state is not the product's: "the threat model was approved".
	partsOfProduct = wordSet{"{service}": true, "{evidence}": true}
)

// checkClaims checks each clause that gives a verdict. It returns what is wrong, or "".
func (t *turn) checkClaims(ctx context.Context, p plan, prose string) (fault string) {
	prose = condition.ReplaceAllString(prose, "")
	if len(claimsIn(prose)) == 0 {
		return ""
	}

	clauses := clauseEnd.Split(prose, -1)
	var askedRefs []string
	if !p.doubtful {
		askedRefs = tools.Convert(p.subjects, subject.ref)
	}
	// Not every result has the verdict and the count of blockers, so its product is looked up with the names.
	fetched, fetchedRefs := t.fetchedProducts()
	sentences, err := t.readNames(ctx, slices.Concat(clauses, askedRefs, fetchedRefs)...)
	if err != nil {
		return "it cannot be checked"
	}
	refs := sentences[len(clauses):]
	fetched = append(fetched, productsIn(refs[len(askedRefs):]...)...)

	reader := claimReader{about: productsIn(refs[:len(askedRefs)]...)}
	for i, clause := range clauses {
		claims := reader.next(clause, sentences[i])
		for _, c := range claims {
			if !c.isSupported(reader.about, fetched) {
				return "the tool results do not say “" + c.words + "” of a product that you have named"
			}
		}
	}
	return ""
}

// A claimReader reads prose clause by clause, and tracks which products it speaks of.
type claimReader struct {
	// about are the products that were last named. At first they are those of the question.
	about []readiness.Summary
	// listed are the first names of a list, as in "A, B and C are ready". Their claim comes later.
	listed []readiness.Summary
	// previous are the last claims, which "and so is B" repeats.
	previous []claim
}

// next reads one clause, and returns the claims that it makes of r.about.
func (r *claimReader) next(clause string, s sentence) []claim {
	claims := claimsIn(clause)
	named := productsIn(s)
	if len(claims) == 0 && len(named) > 0 && likewise.MatchString(clause) {
		claims = r.previous
	}

	isOnlyAName := len(named) > 0 && len(claims) == 0 && len(s.tokens) <= 2
	isAboutPart := hasAny(s.tokens, partsOfProduct) && !slices.ContainsFunc(claims, claim.saysReady)
	switch {
	case isOnlyAName:
		r.listed = append(r.listed, named...)
	case len(named) > 0:
		r.about = slices.Concat(r.listed, named)
		r.listed = nil
	case isAboutPart, otherSubject.MatchString(clause):
		return nil
	}

	if len(claims) > 0 {
		r.previous = claims
	}
	return claims
}

// isSupported reports whether the claim is true of every product that it is about. Good news must also say whose it
// is, and that product must have been fetched in this turn. Bad news that names no product is about those fetched.
func (c claim) isSupported(about, fetched []readiness.Summary) bool {
	if len(about) == 0 && c.denied {
		about = fetched
	}
	for _, p := range about {
		if c.holds(p) == c.denied {
			return false
		}
		if !c.denied && !hasAssessment(fetched, p) {
			return false
		}
	}
	return len(about) > 0
}

// hasAssessment reports whether all has the same product, with the same assessment.
func hasAssessment(all []readiness.Summary, p readiness.Summary) bool {
	return slices.ContainsFunc(all, func(other readiness.Summary) bool {
		return other.ProductID == p.ProductID && other.AssessmentID == p.AssessmentID
	})
}

func productsIn(sentences ...sentence) []readiness.Summary {
	var all []readiness.Summary
	for _, s := range sentences {
		for _, tok := range s.tokens {
			if tok.subject != nil {
				all = append(all, tok.subject.Products...)
			}
		}
	}
	return all
}

// fetchedProducts returns the products that this turn's results list, and names those that a whole result is about.
func (t *turn) fetchedProducts() (listed []readiness.Summary, refs []string) {
	for _, call := range t.answer.Calls {
		switch result := call.Value.(type) {
		case readiness.ListResult:
			listed = append(listed, result.Listed()...)
		case tools.VersionResult:
			if v := result.AboutVersion(); v.ProductID != "" {
				refs = append(refs, cmp.Or(v.AssessmentID, v.ProductName))
			}
		}
	}
	return listed, refs
}
