package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	maxSteps = 3
	// terse is the most words that can ask something without being a sentence.
	terse = 8
)

// A plan is what the planner makes of a question.
type plan struct {
	intent intent
	steps  []step
	// asked are the tools whose cues the question has.
	asked []string
	// subjects are all that the question names or points back to.
	subjects []subject
	// score is that of the weakest step.
	score float64
	// whole means that every word was understood, so that the model has nothing to add.
	whole bool
	// sound means that a plan that is not whole is still likely enough to act on.
	// If it is not, views are the choices to offer.
	sound bool
	views []match
	// doubtful means that a product may have been mistaken for one with a like name.
	doubtful bool
	// remark means that it probably needs no tool, and forbids that its only orders are not to do something.
	remark, forbids bool
}

// speaksOfChange reports whether a change is asked for or forbidden, so that the asker must hear if none was made.
func (p *plan) speaksOfChange() bool { return p.intent == writing || p.forbids }

// resolved are the subjects that were called by a name, which a look-up has found to be one product's.
func (p *plan) resolved() []subject {
	return slices.DeleteFunc(slices.Clone(p.subjects), func(s subject) bool {
		return len(s.Products) != 1 || s.Ref != "" || p.doubtful
	})
}

// A step is one call. Its subject is nil if the tool takes none, or if the question does not say.
type step struct {
	match
	subject *subject
}

// planText plans a question, or what is left of one without its documents' names. It sets t.sentence.
func (t *turn) planText(ctx context.Context, text string) (plan, error) {
	if len(text) > maxPlanned {
		t.sentence = split(text)
		return plan{}, nil
	}

	p, ok, err := t.planByPatterns(ctx, text)
	if err != nil {
		return plan{}, err
	}
	if ok {
		return p, nil
	}

	t.sentence, err = t.read(ctx, text)
	if err != nil {
		return plan{}, err
	}
	p = t.plan(t.sentence)
	if byPhrase, ok := t.planByPhrase(t.sentence, p); ok {
		return byPhrase, nil
	}
	return p, nil
}

func (t *turn) plan(s sentence) plan {
	p := t.planByCues(s)
	if len(p.steps) == 1 && p.steps[0].lacksSubject(t) && hasAny(s.tokens, pronouns) && p.explains(t, s) {
		p.sound = true // all that is missing is what "it" is
		return p
	}
	// Known words can still point two ways, and then the examples get a say.
	contested := slices.ContainsFunc(t.catalog.rankReads(s.tokens), func(m match) bool {
		fits := t.catalog.needsSubject(m.tool) == (len(p.subjects) > 0)
		return fits && m.score >= likely && !slices.Contains(p.asked, m.tool)
	})
	// The examples choose only among the asker's own tools, and a plain request for another is to be refused.
	barred := p.whole && slices.ContainsFunc(p.steps, func(st step) bool { return !t.catalog.has(st.tool) })
	if !barred && (!p.whole || contested) {
		t.guess(&p, s)
	}
	if p.intent != reading && t.catalog.forbids(s) {
		p.forbids = true
		p.remark = !slices.ContainsFunc(clauses(s.tokens), s.asks)
	}
	if p.whole && len(p.subjects) > 0 && t.alsoSearches(s) {
		p.whole = false
		p.sound = true
	}
	return p
}

// alsoSearches reports whether a clause that names no product asks about a kind of evidence in general,
// as "how do I write a threat model" does.
func (t *turn) alsoSearches(s sentence) bool {
	return slices.ContainsFunc(clauses(s.tokens), func(part []token) bool {
		return len(subjectsIn(part)) == 0 && hasAny(part, wordSet{"{evidence}": true}) &&
			slices.ContainsFunc(t.catalog.rankReads(part), t.isLikelySearch)
	})
}

func (t *turn) planByCues(s sentence) plan {
	parts := clauses(s.tokens)
	p := plan{intent: t.catalog.intentOf(s), subjects: subjectsIn(s.tokens), doubtful: t.doubtful(s.tokens)}
	if len(p.subjects) == 0 {
		p.subjects = t.recall(s.tokens)
	}
	if p.intent != reading {
		return p
	}

	// A clause with no cue of its own, as in "and for Billing?", only adds its products.
	// Remarks around a question count only if the question itself has no cue.
	for _, asks := range []bool{true, false} {
		for _, part := range parts {
			named := subjectsIn(part)
			best, ok := t.best(part, named, p.subjects)
			if ok && best.score >= likely && t.catalog.isRequest(s, part) == asks {
				p.add(t, best, named)
			}
		}
		if len(p.steps) > 0 && len(s.tokens) > terse {
			break
		}
	}
	if len(p.steps) == 0 {
		best, cued := t.best(s.tokens, p.subjects, p.subjects)
		switch again := t.lastTool(s.tokens); {
		case again != "" && best.score < likely && (cued || len(p.subjects) > 0):
			p.add(t, match{tool: again, score: sure}, nil)
		case cued:
			p.add(t, best, nil)
		}
	}
	p.settle(t)
	p.whole = p.whole && p.explains(t, s)
	return p
}

// best picks the tool for some words. Named products rule out the tools that take none. With none
// named, such a tool is preferred, unless the words point more surely to one about the question's subject.
func (t *turn) best(tokens []token, named, known []subject) (match, bool) {
	ranked := t.catalog.rankReads(tokens)
	first := func(needsSubject bool) match {
		for _, m := range ranked {
			if t.catalog.needsSubject(m.tool) == needsSubject {
				return m
			}
		}
		return match{}
	}
	about, across := first(true), first(false)
	switch {
	case len(named) > 0, len(known) > 0 && about.score >= across.score:
		return about, about.tool != ""
	case across.score >= likely && (len(known) == 0 || across.score >= sure):
		return across, true
	default:
		return about, about.tool != ""
	}
}

// add makes a step for each of the named products or, with none, for each of the question's.
func (p *plan) add(t *turn, m match, named []subject) {
	if !t.catalog.needsSubject(m.tool) || len(p.subjects) == 0 {
		p.steps = append(p.steps, step{match: m})
		p.asked = append(p.asked, m.tool)
		return
	}
	if len(named) == 0 {
		named = p.subjects
	}
	for _, s := range named {
		st := step{m, &s}
		// With no assessment to describe, the readiness card says all that there is to say.
		if t.catalog.subjectOf[m.tool] == assessmentID && len(s.Products) == 1 && s.Products[0].AssessmentID == "" {
			st.tool = t.toolFor(tools.ShowsReadiness)
		}
		p.steps = append(p.steps, st)
		p.asked = append(p.asked, m.tool)
	}
}

// settle gives every named product a step, drops the steps that others make needless, and scores the rest.
func (p *plan) settle(t *turn) {
	for _, named := range p.subjects {
		covered := slices.ContainsFunc(p.steps, func(st step) bool {
			return st.subject != nil && st.subject.ref() == named.ref()
		})
		if i := slices.IndexFunc(p.steps, func(st step) bool { return st.subject != nil }); i >= 0 && !covered {
			p.steps = append(p.steps, step{p.steps[i].match, &named})
		}
	}
	var kept []step
	for _, st := range p.steps {
		outdone := func(by step) bool { return by.outdoes(t, st) }
		repeats := func(by step) bool {
			return by.tool == st.tool && (by.subject == nil || by.subject.ref() == st.subject.ref())
		}
		if !slices.ContainsFunc(p.steps, outdone) && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, st)
		}
	}
	p.steps = kept[:min(len(kept), maxSteps)]
	p.whole = len(kept) > 0 && len(kept) <= maxSteps && !p.doubtful
	p.score = sure
	for _, st := range p.steps {
		p.score = min(p.score, st.score)
		p.whole = p.whole && !st.lacksSubject(t)
	}
}

// explains reports whether the steps account for every word of the question.
func (p *plan) explains(t *turn, s sentence) bool {
	if anyIn(exceptions, s.tokens) {
		return false
	}
	if anyIn(bygones, s.tokens) && !slices.Contains(p.asked, t.toolFor(tools.ShowsHistory)) {
		return false
	}
	for _, tok := range s.tokens {
		isCue := slices.ContainsFunc(p.asked, func(tool string) bool { return t.catalog.wordsOf[tool][tok.stem] })
		if !filler[tok.stem] && !tok.isName() && !isCue {
			return false
		}
	}
	return p.score >= likely || len(s.tokens) == 1
}

// outdoes reports whether a step makes another needless: it is a surer reading about the same product,
// or the other lacks a product.
func (st step) outdoes(t *turn, other step) bool {
	sameSubject := (st.subject == nil) == (other.subject == nil) && st.ref() == other.ref()
	isSurer := st.tool != other.tool && other.score < sure && st.score > other.score
	return sameSubject && isSurer || other.lacksSubject(t) && !st.lacksSubject(t)
}

// ref names the step's product, or is empty.
func (st step) ref() string {
	if st.subject == nil {
		return ""
	}
	return st.subject.ref()
}

func (st step) lacksSubject(t *turn) bool {
	return st.subject == nil && t.catalog.needsSubject(st.tool)
}

func (st step) request(t *turn, ref string) card.Request {
	request := card.NewRequest(st.tool, struct{}{})
	for name, value := range st.arguments {
		request = request.With(name, value)
	}
	if t.spec(st.tool).Cues.Searches {
		request = request.With("query", fmt.Sprintf("%.*s", maxPlanned, t.Text))
	}
	if ref == "" {
		return request
	}

	argument := t.catalog.subjectOf[st.tool]
	if spec := t.spec(st.tool); argument == "" && hasOnlyPhrases(spec) {
		argument = productArgument(spec)
	}
	return request.With(cmp.Or(argument, productID), ref)
}
