package agent

import (
	"cmp"
	"slices"

	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/question"
)

const (
	// maxSchemaBytes bounds the tool schemas of one model call, however many tools there are.
	maxSchemaBytes = 6000
	// maxRanked is how many of the router's tools join the fixed ones. A small model chooses worse among more.
	maxRanked = 3
	// maxOthersFirst is how many tools that the router does not know, such as attached ones, come before its own.
	maxOthersFirst = 2
)

// offer picks the tools for the model, the most useful first, for as long as there is room.
// The first three never vary, so that Ollama can cache them. They also serve a question that the router ranks badly.
// Unless the question may ask for a change, a write is offered only if it is the router's best tool.
func (t *turn) offer(c *catalog) []entry {
	fixed := []string{
		t.toolFor(tools.ShowsReadiness),
		t.toolFor(tools.ListsProducts),
		t.toolFor(tools.SearchesDocuments),
	}
	isNeedless := func(name string) bool {
		e, usable := findEntry(c.entries, name)
		// The other lists of products are large, and have the same filters as the fixed one.
		isForBestOnly := groupOf(e.Definition) == tools.ListsOfProducts || e.Writes() && !t.mayAskForChange()
		return !usable || slices.Contains(fixed, name) || isForBestOnly && name != t.plan.Tools[0]
	}
	ranked := slices.DeleteFunc(slices.Clone(t.plan.Tools), isNeedless)
	ranked = ranked[:min(len(ranked), maxRanked)]

	others := t.namedTools()
	for _, e := range c.entries {
		if e.Server != "" && !slices.Contains(others, e.Name) {
			others = append(others, e.Name)
		}
	}
	first := min(len(others), maxOthersFirst)
	names := slices.Concat(fixed, t.changeTool(), others[:first], ranked, others[first:])

	available := c.entries
	if t.needsTranslation() {
		available = append(slices.Clone(available), translator())
		names = slices.Insert(names, len(fixed), translateTool)
	}

	var offered []entry
	room := maxSchemaBytes - len("[]")
	forbids := t.forbidsChange()
	for _, name := range names {
		e, usable := findEntry(available, name)
		_, isOffered := findEntry(offered, name)
		if usable && !isOffered && e.size <= room && (!forbids || !e.Writes()) {
			offered = append(offered, e)
			room -= e.size
		}
	}
	return offered
}

// changeTool names the write that the question asks for, if the router has found one.
func (t *turn) changeTool() []string {
	if t.plan.Outcome != route.Change {
		return nil
	}
	return []string{t.plan.Memory.Tool}
}

// mayAskForChange is also true of an unclear question that names a document, since an edit can be put in any words.
func (t *turn) mayAskForChange() bool {
	return t.plan.Outcome == route.Change || t.plan.Outcome == route.Unsure && t.plan.Question.Has(question.Document)
}

// pointsOutside reports whether the question has a word of an attached server's tool.
func (t *turn) pointsOutside() bool {
	return slices.ContainsFunc(t.namedTools(), func(name string) bool { return t.spec(name).Server != "" })
}

// namedTools returns the tools that the router does not know, such as attached ones, that the question has words of.
// A word counts if it is in the tool's name or description, and in those of no tool that the router knows.
// The tool with the most such words is first.
func (t *turn) namedTools() []string {
	ours := t.agent.routedStems()
	words := slices.DeleteFunc(looseWords(t.plan.Question), func(w question.Word) bool { return ours.has(w.Text) })
	if len(words) == 0 {
		return nil
	}

	var names []string
	counts := map[string]int{}
	for _, tool := range t.agent.gate.Definitions() {
		if len(tool.Questions) > 0 || tool.Class&(tools.Read|tools.Write) == 0 || !t.asker.MayUse(tool) {
			continue
		}
		own := stemsOf(tool.Name, tool.Description)
		for _, word := range words {
			if own.has(word.Text) {
				counts[tool.Name]++
			}
		}
		if counts[tool.Name] > 0 {
			names = append(names, tool.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return names
}

// stemsOfRouted returns the stems in the names and descriptions of the tools that the router knows.
func stemsOfRouted(all []tools.Definition) stems {
	var texts []string
	for _, tool := range all {
		if len(tool.Questions) > 0 {
			texts = append(texts, tool.Name, tool.Description)
		}
	}
	return stemsOf(texts...)
}
