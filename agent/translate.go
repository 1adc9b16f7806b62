package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/tools"
	"prodsec/tools/question"
)

// A small model translates far better than it chooses arguments. So it is asked to put a question in another language
// into English, and the router answers that. It gives the translation as a call, because a model that has tools calls
// one whatever it is told.

const (
	translateTool  = "translate"
	askToTranslate = "(This message is not in English. Call translate with its English translation.)"
	wasTranslated  = "The model translated your question, so check that this is what you asked."
)

// translator is the tool that takes the translation. The loop answers it, and the gate does not know it.
func translator() entry {
	properties := api.NewToolPropertiesMap()
	properties.Set("english", api.ToolProperty{
		Type:        api.PropertyType{"string"},
		Description: "The whole message in English, with its names unchanged",
	})
	tool := api.Tool{Type: "function", Function: api.ToolFunction{
		Name:        translateTool,
		Description: "Give the English translation of a message that is in another language.",
		Parameters:  api.ToolFunctionParameters{Type: "object", Required: []string{"english"}, Properties: properties},
	}}
	return entry{Definition: tools.Definition{Name: translateTool}, brief: tool, size: len(tool.String()) + len(",")}
}

func (t *turn) needsTranslation() bool {
	if t.isTranslated || t.hasAnswer() || len(t.Text) > maxRouted || t.pointsOutside() {
		return false
	}
	return t.agent.router.MayBeForeign(t.plan.Question)
}

func isTranslator(e entry) bool { return e.Name == translateTool }

func (l *loop) asksForTranslation() bool { return slices.ContainsFunc(l.offered, isTranslator) }

// translationIn returns the English that a reply gives, if it was asked for.
func (l *loop) translationIn(reply api.Message) (english string, ok bool) {
	i := slices.IndexFunc(reply.ToolCalls, func(c api.ToolCall) bool { return c.Function.Name == translateTool })
	if i < 0 || !l.asksForTranslation() {
		return "", false
	}
	english, _ = reply.ToolCalls[i].Function.Arguments.ToMap()["english"].(string)
	return english, true
}

// takeTranslation replaces the plan with that of a faithful translation. It reports whether the exchange is over,
// which it is unless the question turns out to be for an attached server.
func (l *loop) takeTranslation(ctx context.Context, english string) (done bool, err error) {
	p, err := l.route(ctx, english, l.earlier)
	if err != nil {
		return false, fmt.Errorf("route the translation: %w", err)
	}
	original := l.plan.Question
	keepsNegation := !hasNegation(original) || hasNegation(p.Question)
	if !keepsNegation || !hasNamesOf(p.Question, original) || !hasNamesOf(original, p.Question) {
		return true, nil
	}

	l.plan = p
	l.isTranslated = true
	l.note(wasTranslated)
	if !l.pointsOutside() {
		return true, nil
	}
	l.begin()
	return false, nil
}

func hasNegation(q question.Question) bool {
	return q.Says("no, not, never, without, nobody, none") ||
		slices.ContainsFunc(q.Values, func(v question.Value) bool { return v.Negated || v.Kind == question.Negation })
}

// untranslated are the kinds of value that are written in the same way in every language.
var untranslated = []question.Kind{
	question.Product, question.Version, question.Person, question.Framework, question.Control, question.Vulnerability,
	question.Document, question.URL, question.Channel,
}

// hasNamesOf reports whether q has every untranslated value that other has, as a value or in the same words.
func hasNamesOf(q, other question.Question) bool {
	isMissing := func(v question.Value) bool {
		isName := slices.Contains(untranslated, v.Kind) && !slices.Contains(ordinaryNames, v.Name)
		isSame := func(own question.Value) bool { return v.Name != "" && own.Name == v.Name }
		isQuoted := strings.Contains(strings.ToLower(q.Text), strings.ToLower(v.Typed))
		return isName && !isQuoted && !slices.ContainsFunc(slices.Concat(q.Values, q.Maybe), isSame)
	}
	return !slices.ContainsFunc(other.Values, isMissing)
}

// ordinaryNames are the values of those kinds that are ordinary words, and so are translated.
var ordinaryNames = []string{question.Me, question.Nobody, question.Previous}
