package agent

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A capture is the calls of one tool whose arguments are words of the question, such as a package's name.
type capture struct {
	tool  string
	calls []map[string]string
	// rest is the question without those words.
	rest string
}

var quotes = strings.NewReplacer("`", "", `"`, "", "“", "", "”", "")

// planByPatterns reports false if no tool's pattern fits the question.
func (t *turn) planByPatterns(ctx context.Context, text string) (plan, bool, error) {
	text = strings.Join(strings.Fields(quotes.Replace(text)), " ")
	for _, e := range t.catalog.entries {
		for _, pattern := range e.Cues.Patterns {
			if found, ok := t.catalog.capture(e.Name, pattern, text); ok {
				return t.planAround(ctx, found)
			}
		}
	}
	return plan{}, false, nil
}

func (c *catalog) capture(tool string, pattern *regexp.Regexp, text string) (capture, bool) {
	spans := pattern.FindStringSubmatchIndex(text)
	if spans == nil {
		return capture{}, false
	}
	found := capture{tool, []map[string]string{{}}, text[:spans[0]]}
	for i, group := range pattern.SubexpNames() {
		if group == "" || spans[2*i] < 0 {
			continue
		}
		value := text[spans[2*i]:spans[2*i+1]]
		switch name, mustBeUnknown := strings.CutSuffix(group, "_if_unknown"); {
		case mustBeUnknown && c.vocabulary[stem(strings.ToLower(value))]:
			return capture{}, false
		case name == "_":
			found.rest += " for " + value // so that a name is not the first word
		case found.calls[0][name] != "":
			found.calls = append(found.calls, maps.Clone(found.calls[0]))
			found.calls[len(found.calls)-1][name] = value
		default:
			for _, call := range found.calls {
				call[name] = value
			}
		}
	}
	found.rest += " " + text[spans[1]:]
	return found, true
}

// planAround makes a plan of a capture and of whatever else the rest of the question asks.
func (t *turn) planAround(ctx context.Context, found capture) (plan, bool, error) {
	texts := slices.AppendSeq([]string{found.rest}, maps.Values(found.calls[0]))
	read, err := t.readNames(ctx, texts...)
	if err != nil {
		return plan{}, false, err
	}

	namesProduct := func(s sentence) bool {
		name := skip(s.tokens, beforeNames)
		return len(name) == 1 && name[0].subject != nil
	}
	// What the policy or the portfolio has a name for is no package.
	if slices.ContainsFunc(read[1:], func(s sentence) bool { return len(s.tokens) == 1 && s.tokens[0].isName() }) {
		return plan{}, false, nil
	}
	s := read[0]
	rest := t.planByCues(s)
	p := plan{intent: reading, subjects: rest.subjects, doubtful: rest.doubtful, score: sure, sound: true}
	switch {
	case rest.intent == writing, rest.intent == approving:
		return plan{}, false, nil
	case hasAny(s.tokens, wordSet{"not": true}): // "who does not use it?"
		return plan{}, false, nil
	case len(p.subjects) == 0 && t.catalog.hasStrangeName(s.tokens):
		return plan{}, false, nil // it may name a product that there is not
	case len(found.calls[0]) == 0 && !namesProduct(s):
		return plan{}, false, nil
	}
	for _, arguments := range found.calls {
		p.addAbout(match{tool: found.tool, score: sure, arguments: arguments})
	}
	if !p.explains(t, s) {
		p.addOthers(t, s, rest.steps)
	}
	p.whole = !p.doubtful && p.explains(t, s)
	t.sentence = sentence{tokens: append(s.tokens, split(t.Text).tokens...)} // so that the model is offered the tool
	return p, true, nil
}

// addAbout makes a step for each of the plan's subjects, or one with none.
func (p *plan) addAbout(m match) {
	p.asked = append(p.asked, m.tool)
	for _, s := range p.subjects {
		p.steps = append(p.steps, step{m, &s})
	}
	if len(p.subjects) == 0 {
		p.steps = append(p.steps, step{match: m})
	}
}

// addOthers adds the steps that some word points to which is not the captured tool's own.
func (p *plan) addOthers(t *turn, s sentence, steps []step) {
	own := t.catalog.wordsOf[p.asked[0]]
	for _, st := range steps {
		cued := slices.ContainsFunc(s.tokens, func(tok token) bool {
			return t.catalog.wordsOf[st.tool][tok.stem] && !filler[tok.stem] && !own[tok.stem]
		})
		if st.score >= sure && st.subject != nil && cued {
			p.steps = append(p.steps, st)
			p.asked = append(p.asked, st.tool)
		}
	}
}
