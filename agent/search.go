package agent

import (
	"context"
	"slices"

	"prodsec/tools"
)

// search gives the question itself to the tools that search, and reports whether one has answered it.
// If the question does not plainly ask for a search, only a close match counts, and only if no attached tool may be
// meant.
func (t *turn) search(ctx context.Context, p plan) (found bool) {
	if p.intent == writing || p.intent == approving || len(t.Text) > maxPlanned {
		return false
	}

	ranked := t.catalog.rankReads(t.sentence.tokens)
	for _, m := range t.searchTools(p, ranked) {
		usable := t.catalog.has(m.tool)
		isPlanned := p.sound && len(p.steps) == 1 && p.steps[0].tool == m.tool
		// A plain request for a tool that the asker may not use is sent too, so that the gate refuses it.
		isAskedFor := m.score >= sure && len(p.subjects) == 0 && (isPlanned || !usable && m.tool == ranked[0].tool)
		hasOtherPlan := p.sound && !isPlanned
		isWorthTrying := usable && !hasOtherPlan && !t.catalog.pointsOutside(t.sentence.tokens)
		if !isAskedFor && !isWorthTrying {
			continue
		}

		call := t.callRead(ctx, step{match: m}.request(t, ""))
		if isAskedFor || isCloseMatch(call) {
			t.addCall(call)
			return true
		}
	}
	return false
}

func isCloseMatch(call tools.Call) bool {
	result, ok := call.Value.(tools.SearchResult)
	return ok && result.IsClose()
}

// searchTools returns the search tools that have a cue in the question.
// If none has, and there is no model to ask, it returns the one that the examples point to.
func (t *turn) searchTools(p plan, ranked []match) []match {
	cued := slices.DeleteFunc(slices.Clone(ranked), func(m match) bool { return !t.isLikelySearch(m) })
	if len(cued) > 0 || t.agent.model != nil {
		return cued
	}

	isGeneralQuestion := p.intent == reading && len(p.subjects) == 0
	if isGeneralQuestion && len(p.views) > 0 && t.spec(p.views[0].tool).Cues.Searches {
		return []match{{tool: p.views[0].tool}}
	}
	return nil
}

func (t *turn) isLikelySearch(m match) bool { return m.score >= likely && t.spec(m.tool).Cues.Searches }
