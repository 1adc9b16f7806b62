package agent

import (
	"slices"

	"github.com/ollama/ollama/api"
)

const (
	// maxSchemaBytes bounds the tool schemas of one model call, however many tools there are.
	maxSchemaBytes = 6000
	// maxMatched is how many of our own tools join the core ones. A small model chooses worse among more.
	maxMatched = 4
	// maxAttachedFirst is how many of the attached tools that the question points to come before our own.
	maxAttachedFirst = 2
)

// offer picks the tools for one question, in the order of [catalog.candidates], for as long as there is room.
func (c *catalog) offer(tokens []token, p plan) api.Tools {
	var offered api.Tools
	room := maxSchemaBytes - len("[]")
	for _, name := range c.candidates(tokens, p) {
		e, _ := c.find(name)
		if e.size > room || p.forbids && e.Writes() {
			continue
		}
		if slices.ContainsFunc(offered, func(t api.Tool) bool { return t.Function.Name == name }) {
			continue
		}
		offered = append(offered, e.brief)
		room -= e.size
	}
	return offered
}

// candidates names tools, the most useful first. The core tools lead and never vary, so that Ollama can cache them.
// Then come the tools that the question points to, and then all attached tools. A name may appear twice.
func (c *catalog) candidates(tokens []token, p plan) []string {
	var (
		core, attached []string
		attachedCues   []cue
	)
	for _, e := range c.entries {
		switch {
		case e.Cues.Core:
			core = append(core, e.Name)
		case e.Server != "":
			attached = append(attached, e.Name)
			attachedCues = append(attachedCues, e.cues...)
		}
	}

	cued := toolsOf(rank(attachedCues, tokens))
	first := min(len(cued), maxAttachedFirst)
	return slices.Concat(core, cued[:first], c.matching(tokens, p), cued[first:], attached)
}

// matching names our own tools, besides the core ones, that the planner chose or that cues or examples point to.
func (c *catalog) matching(tokens []token, p plan) []string {
	isEligible := func(e entry) bool { return !e.Cues.Core && e.Server == "" && p.mayNeed(e) }
	var cues []cue
	for _, e := range c.entries {
		if isEligible(e) {
			cues = append(cues, e.cues...)
		}
	}
	cued := slices.DeleteFunc(rank(cues, tokens), func(m match) bool { return m.score < likely })

	var names []string
	for _, name := range slices.Concat(p.asked, toolsOf(cued), p.hunches()) {
		if e, usable := c.find(name); usable && isEligible(e) && !slices.Contains(names, name) {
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
