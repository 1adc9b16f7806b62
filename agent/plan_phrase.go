package agent

import (
	"slices"

	"prodsec/tools"
)

// hasOnlyPhrases reports whether a tool is a read that is asked for by its sure phrases alone.
// A read with examples, patterns or a purpose is planned through those.
func hasOnlyPhrases(spec tools.Definition) bool {
	cues := spec.Cues
	hasOtherWay := cues.Examples != "" || len(cues.Patterns) > 0 || cues.Purpose != tools.NoPurpose
	return spec.Class == tools.Read && cues.Sure != "" && !hasOtherWay
}

// planByPhrase plans a read that declares only phrases. The classifier has no examples of such a tool, so it would
// never choose it. rival is the plan without these tools. planByPhrase returns false if rival should stand.
func (t *turn) planByPhrase(s sentence, rival plan) (plan, bool) {
	ranked := rank(t.catalog.phraseCues, s.tokens)
	if len(ranked) == 0 || ranked[0].score < sure {
		return plan{}, false
	}
	best := ranked[0]

	// A question that starts with the phrase asks for it, even if the phrase starts like an order: "open waivers".
	startsWithPhrase := slices.ContainsFunc(t.catalog.phraseCues, func(c cue) bool {
		return c.tool == best.tool && c.weight >= sure && begins(c.stems, s.tokens)
	})
	intent := t.catalog.intentOf(s)
	isTerse := len(s.tokens) <= terse && !hasAny(s.tokens, stating)
	isQuestion := intent == reading || intent == other && startsWithPhrase && isTerse
	if !isQuestion && !startsWithPhrase {
		return plan{}, false
	}

	subjects, ok := t.subjectsFor(best.tool, s)
	if !ok {
		return plan{}, false
	}
	p := plan{intent: reading, subjects: subjects, doubtful: t.doubtful(s.tokens), score: best.score, sound: true}
	p.addAbout(best)

	others := t.catalog.rankReads(s.tokens)
	isSurest := len(others) == 0 || best.score > others[0].score
	if !p.explains(t, s) {
		return p, isQuestion && isSurest && !rival.whole
	}
	p.whole = !p.doubtful && !p.steps[0].lacksSubject(t)
	return p, isSurest || !rival.whole
}

// subjectsFor returns the products to call a tool for.
// It returns false if the call would ignore a product that the question names.
func (t *turn) subjectsFor(tool string, s sentence) ([]subject, bool) {
	named := subjectsIn(s.tokens)
	switch {
	case len(named) > 0:
		return named, len(named) <= maxSteps && productArgument(t.spec(tool)) != ""
	case t.catalog.needsSubject(tool):
		return t.recall(s.tokens), true
	default:
		return nil, !t.catalog.hasStrangeName(s.tokens)
	}
}

// productArgument names the argument, required or not, by which a tool takes a product. It returns "" if it has none.
func productArgument(spec tools.Definition) string {
	for _, name := range []string{productID, assessmentID} {
		if spec.InputSchema().Properties[name] != nil {
			return name
		}
	}
	return ""
}

func isProductArgument(name string) bool { return name == productID || name == assessmentID }
