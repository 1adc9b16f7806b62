package agent

import (
	"slices"

	"github.com/ollama/ollama/api"
)

const (
	// MaxSchemaBytes bounds the tool schemas of one model call, however many tools there are.
	MaxSchemaBytes = 6000
	// maxMatched is how many of our own tools join the core ones. Small models choose worse among more.
	maxMatched = 4
)

// offer picks the tools for one question. The core ones come first and never vary, so that
// Ollama can reuse its work on them. Then come those that the question points to, and then
// attached ones for as long as there is room.
func (c *catalog) offer(tokens []token, p plan) (offered api.Tools) {
	var (
		core, attached []string
		theirs         []cue
	)
	for _, e := range c.entries {
		switch {
		case e.Cues.Core:
			core = append(core, e.Name)
		case e.Server != "":
			attached, theirs = append(attached, e.Name), append(theirs, e.cues...)
		}
	}
	cued := toolsOf(rank(theirs, tokens))
	first := min(len(cued), 2)
	room := MaxSchemaBytes - len("[]")
	for _, name := range slices.Concat(core, cued[:first], c.matching(tokens, p), cued[first:], attached) {
		e, _ := c.find(name)
		barred := p.forbids && e.Writes()
		if !barred && e.size <= room && !slices.ContainsFunc(offered, func(t api.Tool) bool { return t.Function.Name == name }) {
			offered, room = append(offered, e.brief), room-e.size
		}
	}
	return offered
}

// matching names those of our own tools, besides the core ones, that the planner chose, that a cue points to, or that the examples do.
func (c *catalog) matching(tokens []token, p plan) (names []string) {
	eligible := func(e entry) bool { return !e.Cues.Core && e.Server == "" && p.mayNeed(e) }
	var cues []cue
	for _, e := range c.entries {
		if eligible(e) {
			cues = append(cues, e.cues...)
		}
	}
	cued := slices.DeleteFunc(rank(cues, tokens), func(m match) bool { return m.score < likely })
	for _, name := range slices.Concat(p.asked, toolsOf(cued), p.hunches()) {
		if e, usable := c.find(name); usable && eligible(e) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), maxMatched)]
}

// mayNeed reports whether a tool is of the kind, read or write, that the question may want.
func (p *plan) mayNeed(e entry) bool {
	switch {
	case p.remark, p.forbids:
		return !e.Writes()
	case p.intent == other:
		return true
	default:
		return e.Writes() == (p.intent == writing)
	}
}
