package agent

import (
	"context"
	"encoding/json"
	"slices"

	"prodsec/tools"
)

// search tries the question itself on the tools that take one, and reports whether that has answered it.
// Where the question does not plainly ask for a search, only a close match counts, and only if no attached tool may be meant.
func (t *turn) search(ctx context.Context, p plan) bool {
	if p.intent == writing || p.intent == approving || len(t.Text) > maxPlanned {
		return false
	}
	ranked := t.catalog.rankReads(t.sentence.tokens)
	for _, m := range t.searches(p, ranked) {
		_, usable := t.catalog.find(m.tool)
		guessed := p.sound && len(p.steps) == 1 && p.steps[0].tool == m.tool
		asked := m.score >= sure && len(p.subjects) == 0 && (guessed || m.tool == ranked[0].tool && !usable)
		if !asked && (!usable || p.sound && !guessed || t.catalog.pointsOutside(t.sentence.tokens)) {
			continue
		}
		call := t.agent.gate.Call(tools.WithCaller(ctx, t.asker.Within(tools.Read)), step{match: m}.request(t, ""))
		var found tools.Found
		if asked || json.Unmarshal(call.JSON(), &found) == nil && found.Close {
			t.keep(call)
			return true
		}
	}
	return false
}

// searches picks those that have a cue and, with no model to ask, the one that the examples point to.
func (t *turn) searches(p plan, ranked []match) []match {
	cued := slices.DeleteFunc(slices.Clone(ranked), func(m match) bool { return m.score < likely || !t.spec(m.tool).Cues.Searches })
	if len(cued) == 0 && t.agent.model == nil && p.intent == reading && len(p.subjects) == 0 && len(p.views) > 0 && t.spec(p.views[0].tool).Cues.Searches {
		return []match{{tool: p.views[0].tool}}
	}
	return cued
}
