package agent

import (
	"context"
	"slices"
	"strings"

	"prodsec/tools"
)

// A capture is a call whose arguments are words of the question, such as a package's name.
type capture struct {
	match
	// rest is the question without those words.
	rest string
}

const productArgument = "product_id"

// capture tries the tools' patterns. A word that the planner knows is no name: "who uses AI?" is not about a package.
func (c *catalog) capture(text string) (capture, bool) {
	text = strings.Join(strings.Fields(strings.NewReplacer("`", "", `"`, "", "“", "", "”", "").Replace(text)), " ")
	for _, e := range c.entries {
		for _, pattern := range e.Cues.Patterns {
			spans := pattern.FindStringSubmatchIndex(text)
			if spans == nil {
				continue
			}
			found := capture{match{tool: e.Name, score: sure, arguments: map[string]string{}}, text[:spans[0]] + " " + text[spans[1]:]}
			known := false
			for i, name := range pattern.SubexpNames() {
				if name == "" || spans[2*i] < 0 {
					continue
				}
				value := text[spans[2*i]:spans[2*i+1]]
				if found.arguments[name] = value; name == productArgument {
					found.rest += value
				}
				known = known || name != productArgument && c.vocabulary[stem(strings.ToLower(value))]
			}
			if !known {
				return found, true
			}
		}
	}
	return capture{}, false
}

// planAround makes a plan of a capture and of whatever else the rest of the question asks.
func (t *turn) planAround(ctx context.Context, found capture) (p plan, ok bool, err error) {
	if t.sentence, err = t.read(ctx, found.rest); err != nil {
		return p, false, err
	}
	rest := t.planByCues(t.sentence)
	if _, aboutProduct := found.arguments[productArgument]; aboutProduct {
		p = plan{intent: reading, subjects: subjectsIn(t.sentence.tokens), whole: true}
		p.add(t, match{tool: found.tool}, nil)
		return p, len(t.sentence.tokens) == 1 && len(p.subjects) == 1, nil
	}
	if rest.intent == writing || rest.intent == approving {
		return p, false, nil
	}
	p = plan{intent: reading, subjects: rest.subjects, doubtful: rest.doubtful, steps: []step{{match: found.match}}, asked: []string{found.tool}, score: sure, sound: true}
	if p.whole = p.explains(t, t.sentence); !p.whole {
		for _, st := range rest.steps {
			ownWords := !slices.ContainsFunc(t.sentence.tokens, func(tok token) bool {
				return t.catalog.wordsOf[st.tool][tok.stem] && !filler[tok.stem] && !t.catalog.wordsOf[found.tool][tok.stem]
			})
			if st.score >= sure && st.subject != nil && !ownWords {
				p.steps, p.asked = append(p.steps, st), append(p.asked, st.tool)
			}
		}
		p.whole = !p.doubtful && p.explains(t, t.sentence)
	}
	t.sentence.tokens = append(t.sentence.tokens, split(t.Text).tokens...) // so that the model is offered the tool
	return p, true, nil
}

// takesWords reports whether a tool needs an argument that only a pattern can give.
func takesWords(spec tools.Spec) bool { return len(spec.Cues.Patterns) > 0 && spec.Cues.Examples == "" }
