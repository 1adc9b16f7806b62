package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"prodsec/tools"
)

// filler words never change what a plain question asks.
var filler = strings.Fields("a all an can could currently get give hello hey hi me now our please pls product show tell thanks the yet you")

// glue words alone name nothing.
var glue = strings.Fields("are for is it my of on that this we what")

var (
	wordPattern = regexp.MustCompile(`[\pL\pN{](?:[\pL\pN'’_.-]*[\pL\pN}+#]+)?`)
	looksLikeID = regexp.MustCompile(`^\pL+-\pN+$`)
)

// A word is one word of a question, in lower case, with where it stood.
type word struct {
	text       string
	start, end int
}

// meaningful splits text into words, less the filler.
func meaningful(text string) (words []word) {
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		w := word{strings.ToLower(text[span[0]:span[1]]), span[0], span[1]}
		switch w.text {
		case "whats", "what's", "what’s":
			words = append(words, word{"what", w.start, w.end}, word{"is", w.start, w.end})
		case "whos", "who's", "who’s":
			words = append(words, word{"who", w.start, w.end}, word{"is", w.start, w.end})
		default:
			if !slices.Contains(filler, w.text) {
				words = append(words, w)
			}
		}
	}
	return words
}

// A phrase is a plain question that a tool answers: fixed words around at most one argument.
type phrase struct {
	tool, argument string
	before, after  []word
}

func parsePhrase(tool, template string) phrase {
	before, rest, _ := strings.Cut(template, "{")
	argument, after, _ := strings.Cut(rest, "}")
	return phrase{tool: tool, argument: argument, before: meaningful(before), after: meaningful(after)}
}

// match reports whether the whole question is this phrase, and gives the readings
// of its argument: with any filler at its edges, which may be part of a name, and without.
func (p phrase) match(question string, words []word) (readings []string, ok bool) {
	same := func(a, b word) bool { return a.text == b.text }
	from, to := len(p.before), len(words)-len(p.after)
	if from > to || !slices.EqualFunc(words[:from], p.before, same) || !slices.EqualFunc(words[to:], p.after, same) {
		return nil, false
	}
	if p.argument == "" || !slices.ContainsFunc(words[from:to], func(w word) bool { return !slices.Contains(glue, w.text) }) {
		return nil, p.argument == "" && from == to
	}
	start, end := 0, len(question)
	if from > 0 {
		start = words[from-1].end
	}
	if to < len(words) {
		end = words[to].start
	}
	wide := strings.Trim(question[start:end], " \u00a0?!.,:;\"“”`*")
	return slices.Compact([]string{wide, question[words[from].start:words[to-1].end]}), true
}

// answerPlainly answers the question if it is one of the tools' phrases.
func (t *turn) answerPlainly(ctx context.Context, question string) bool {
	var (
		best     phrase
		readings []string
	)
	words := meaningful(question)
	for _, p := range t.catalog.phrases {
		if found, ok := p.match(question, words); ok && len(p.before)+len(p.after) > len(best.before)+len(best.after) {
			best, readings = p, found
		}
	}
	if best.tool == "" {
		return false
	}
	request := NewRequest(best.tool, struct{}{})
	if best.argument == "" {
		t.keep(t.agent.Call(ctx, request))
		return true
	}

	var call Call
	for _, reading := range readings {
		if call = t.agent.Call(ctx, request.With(best.argument, reading)); call.Refusal == nil {
			t.keep(call)
			return true
		}
	}
	name := readings[len(readings)-1]
	if choice, ok := onlyPartial(call.Refusal.Choices); ok && len(name) > 2 {
		t.answer.Note = fmt.Sprintf("I took “%s” to mean %s.", name, choice.Name)
		call = t.agent.Call(ctx, request.With(best.argument, choice.ID))
	} else if call.Refusal.Code != tools.Forbidden && len(call.Refusal.Choices) == 0 && !looksLikeID.MatchString(name) && (t.agent.model != nil || strings.Contains(name, " ")) {
		return false // it may be no name at all, as in "is anything ready?"
	}
	t.keep(call)
	return true
}

// onlyPartial returns the one product whose name has the asker's very words. A
// near miss is never taken for granted.
func onlyPartial(choices []tools.Choice) (tools.Choice, bool) {
	partial := slices.DeleteFunc(slices.Clone(choices), func(c tools.Choice) bool { return !c.Partial })
	if len(partial) != 1 {
		return tools.Choice{}, false
	}
	return partial[0], true
}
