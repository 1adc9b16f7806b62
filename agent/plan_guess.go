package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/tools"
)

// remarks are examples of what asks for nothing.
//
//go:embed remarks.txt
var remarks string

// trainingOrder lists tools in the order in which their cues and examples are learned. The classifier's weights
// depend on that order, so without the list, moving a tool to another subject would change some answers.
// A new tool need not be added.
//
//go:embed training_order.txt
var trainingOrder string

// inTrainingOrder sorts a copy of the tools. Those that trainingOrder lacks come last, by name.
func inTrainingOrder(all []tools.Definition) []tools.Definition {
	names := strings.Fields(trainingOrder)
	position := func(tool tools.Definition) int {
		if i := slices.Index(names, tool.Name); i >= 0 {
			return i
		}
		return len(names)
	}
	return slices.SortedFunc(slices.Values(all), func(a, b tools.Definition) int {
		return cmp.Or(cmp.Compare(position(a), position(b)), strings.Compare(a.Name, b.Name))
	})
}

// The labels of examples, besides the names of the read tools.
const (
	remarkLabel = "remark"
	changeLabel = "change"
)

const (
	// confident is the least chance of being right at which a guess is acted on, and not offered as a choice.
	confident = 0.66
	// certain is the least at which a guess counts as understanding, if every word is one that its examples have.
	certain = 0.9
	// plausible is the least chance at which what the cues say stands, or the model starts from a guess.
	plausible = 0.4
	// conceivable is the least at which the model is offered a tool.
	conceivable = 0.25
	// overruled is the chance of being no question under which the examples overrule grammar that says it is none.
	overruled = 0.12
	// coverage is the chance that a tool's result answers a question meant for a tool that it covers.
	coverage = 0.75
)

var placeholders = strings.NewReplacer("{product}", "xproduct", "{service}", "xservice", "{evidence}", "xevidence")

// learnExamples trains on every tool's examples.
func (c *catalog) learnExamples(specs []tools.Definition) *classifier {
	var examples []example
	add := func(label, lines string) {
		for line := range strings.Lines(lines) {
			s := split(placeholders.Replace(line))
			for i, tok := range s.tokens {
				name, ok := strings.CutPrefix(tok.word, "x")
				if ok && slices.Contains([]string{"product", "service", "evidence"}, name) {
					s.tokens[i].stem = "{" + name + "}"
				}
			}
			examples = append(examples, example{label, c.features(s)})
		}
	}
	add(remarkLabel, remarks)
	for _, spec := range specs {
		if spec.Writes() {
			add(changeLabel, spec.Cues.Examples)
		} else {
			add(spec.Name, spec.Cues.Examples)
		}
	}
	return train(examples)
}

// features are a sentence's words and pairs of words, and what its cues and its grammar say.
func (c *catalog) features(s sentence) []string {
	features := []string{fmt.Sprint("intent ", c.intentOf(s))}
	for i, tok := range s.tokens {
		previous := "^"
		if i > 0 && s.tokens[i-1].clause == tok.clause {
			previous = s.tokens[i-1].stem
		}
		features = append(features, tok.stem, previous+" "+tok.stem)
	}
	for i, m := range c.rankReads(s.tokens) {
		for _, level := range []float64{likely, sure} {
			if m.score >= level {
				features = append(features, fmt.Sprint(m.tool, level), fmt.Sprint(m.tool, level, i == 0))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(features)))
}

// guess revises the plan for a question that was not wholly understood, by how like it is to each tool's examples.
func (t *turn) guess(p *plan, s sentence) {
	odds := t.catalog.examples().classify(t.catalog.features(s))
	views := t.likeliest(odds, len(p.subjects) > 0)
	agrees := func(st step) bool {
		return slices.ContainsFunc(views, func(view match) bool {
			return view.tool == st.tool && view.score >= plausible
		})
	}
	p.whole = p.whole && slices.ContainsFunc(p.steps, agrees)
	switch noRead := odds[changeLabel] + odds[remarkLabel]; {
	case p.whole, p.intent == approving:
		return
	case noRead > 0.5, noRead > overruled && p.intent != reading:
		p.intent = other
		p.steps = nil
		if odds[changeLabel] > odds[remarkLabel] {
			p.intent = writing
		}
		p.remark = odds[remarkLabel] >= confident
		return
	}
	p.intent = reading
	p.sound = true
	if slices.ContainsFunc(p.steps, func(st step) bool { return st.tool != p.steps[0].tool }) && p.score >= sure {
		return // it asks for two things, and examples are of one
	}
	best := match{tool: views[0].tool}
	for _, m := range t.catalog.rankReads(s.tokens) {
		if m.tool == best.tool {
			best = m // for the arguments that its cues imply
		}
	}
	p.steps = nil
	p.sound = views[0].score >= confident
	p.add(t, best, nil)
	p.whole = views[0].score >= certain && p.isFamiliar(t, s)
	p.views = views[:min(len(views), 3)]
}

// hunches name the tools that the examples give a fair chance, best first.
func (p *plan) hunches() []string {
	return toolsOf(slices.DeleteFunc(slices.Clone(p.views), func(view match) bool { return view.score < conceivable }))
}

// isFamiliar is [plan.explains] with the words of the tool's examples known too and, in a clause that
// asks nothing, those of all examples. A word of an attached tool's is always the model's to judge.
func (p *plan) isFamiliar(t *turn, s sentence) bool {
	lacksSubject := slices.ContainsFunc(p.steps, func(st step) bool { return st.lacksSubject(t) })
	if p.doubtful || len(p.steps) > maxSteps || lacksSubject {
		return false
	}
	if anyIn(exceptions, s.tokens) || anyIn(bygones, s.tokens) || t.catalog.pointsOutside(s.tokens) {
		return false
	}
	tool := p.asked[len(p.asked)-1]
	labels := append([]string{tool}, t.spec(tool).Cues.Covers...)
	guessed := plan{asked: []string{tool}, score: sure}
	examples := t.catalog.examples()
	var unfamiliar []token
	for _, part := range clauses(s.tokens) {
		isAside := !t.catalog.isRequest(s, part)
		unfamiliar = append(unfamiliar, slices.DeleteFunc(slices.Clone(part), func(tok token) bool {
			return examples.isOf(tok.stem, labels...) || isAside && examples.has(tok.stem)
		})...)
	}
	s.tokens = unfamiliar
	return guessed.explains(t, s)
}

// likeliest orders the read tools by the chance that their result answers the question.
func (t *turn) likeliest(odds map[string]float64, aboutProduct bool) (views []match) {
	for _, tool := range slices.Sorted(maps.Keys(odds)) {
		e, usable := t.catalog.find(tool)
		if !usable || !t.catalog.needsSubject(tool) && (aboutProduct || t.rulesOut(tool)) {
			continue
		}
		view := match{tool: tool, score: odds[tool]}
		for _, covered := range e.Cues.Covers {
			view.score += coverage * odds[covered]
		}
		views = append(views, view)
	}
	slices.SortStableFunc(views, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return views
}

// rulesOut reports whether the question has no cue of a tool's, and seems to be about a product that there is not.
func (t *turn) rulesOut(tool string) bool {
	return t.namesAStranger() && !slices.Contains(toolsOf(t.catalog.rankReads(t.sentence.tokens)), tool)
}

// namesAStranger reports whether the question asks about one product, and has a name that the planner does not know.
func (t *turn) namesAStranger() bool {
	if !t.catalog.hasStrangeName(t.sentence.tokens) {
		return false
	}
	ranked := t.catalog.rankReads(t.sentence.tokens)
	return len(ranked) > 0 && ranked[0].score >= sure && t.catalog.needsSubject(ranked[0].tool)
}
