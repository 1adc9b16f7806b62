package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/ollama/ollama/api"

	"prodsec/rules/spell"
	"prodsec/tools"
)

// A catalog is what one kind of caller may use, and how people ask for it.
type catalog struct {
	generation int
	entries    []entry // in the server's order, which is stable

	readCues               map[string][]cue // by their first stem
	writeCues, approveCues []cue
	// subjectOf holds, for a read tool that is about one product, the argument that names it.
	subjectOf map[string]string
	wordsOf   map[string]wordSet
	// vocabulary is every stem that the planner knows, and spellings the words of the cues.
	vocabulary wordSet
	spellings  []string
	// examples is trained on first use, which takes a fraction of a second.
	examples func() *classifier
}

// An entry is a tool as the model sees it.
type entry struct {
	tools.Definition
	// full has every argument, and brief leaves out those that a model has no use for.
	full, brief api.Tool
	size        int
	cues        []cue
}

type audience struct {
	role  tools.Role
	reach tools.Class
}

// discover lists the caller's tools, once for each kind of caller until the tools change.
func (a *Agent) discover(ctx context.Context) (*catalog, error) {
	caller, generation := tools.CallerFrom(ctx), a.gate.Generation()
	key := audience{caller.Role, caller.Reach}
	if known, ok := a.catalogs.Load(key); ok && known.(*catalog).generation == generation {
		return known.(*catalog), nil
	}
	listed, err := a.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	c := &catalog{generation: generation, readCues: map[string][]cue{}, subjectOf: map[string]string{}, wordsOf: map[string]wordSet{}, vocabulary: maps.Clone(filler)}
	for _, tool := range listed.Tools {
		spec, _ := a.gate.Lookup(tool.Name)
		if err := c.add(spec, tool); err != nil {
			a.log.Warn("tool not offered to the model", "tool", tool.Name, "error", err)
		}
	}
	specs := a.gate.Definitions()
	for _, spec := range specs {
		c.learn(spec)
	}
	// Cues and examples are the same for every caller, and attached tools have none, so one classifier serves all.
	c.examples = sync.OnceValue(func() *classifier {
		digest := sha256.New()
		for _, spec := range specs {
			if spec.Server == "" {
				_, _ = fmt.Fprintln(digest, spec.Name, spec.Class, spec.Cues) // a hash takes every write
			}
		}
		return trainOnce(string(digest.Sum(nil)), func() *classifier { return c.learnExamples(specs) })
	})
	a.catalogs.Store(key, c)
	return c, nil
}

var unneeded = []string{"offset", "limit", "seen", "file_id"}

func (c *catalog) add(spec tools.Definition, tool mcp.Tool) (err error) {
	e := entry{Definition: spec, cues: cuesOf(spec)}
	if e.full, err = convertTool(tool); err != nil {
		return err
	}
	e.brief = e.full
	e.brief.Function.Parameters.Properties = api.NewToolPropertiesMap()
	for name, property := range e.full.Function.Parameters.Properties.All() {
		if spec.Server != "" || !slices.Contains(unneeded, name) {
			e.brief.Function.Parameters.Properties.Set(name, property)
		}
	}
	if required := e.full.Function.Parameters.Required; spec.Server == "" && spec.Class == tools.Read && len(required) == 1 && !takesWords(spec) && !spec.Cues.Searches {
		c.subjectOf[spec.Name] = required[0]
	}
	if spec.Server != "" { // it has no cues, so its own words must do
		words := slices.DeleteFunc(spell.Words(spec.Name+" "+spec.Description), func(word string) bool { return filler[stem(word)] })
		e.cues = parseCues(spec.Name, faint, strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ","))
	}
	encoded, err := json.Marshal(e.brief)
	if e.size = len(encoded) + 1; err == nil {
		c.entries = append(c.entries, e)
	}
	return err
}

// learn takes in a tool's cues, even if the caller may not use it: a request for it is still not a question.
func (c *catalog) learn(spec tools.Definition) {
	switch spec.Class {
	case tools.Write:
		c.writeCues = append(c.writeCues, parseCues(spec.Name, sure, spec.Cues.Sure)...)
	case tools.Approve:
		c.approveCues = append(c.approveCues, cuesOf(spec)...)
	case tools.Read:
		for _, phrase := range cuesOf(spec) {
			if !takesWords(spec) {
				c.readCues[phrase.stems[0]] = append(c.readCues[phrase.stems[0]], phrase)
			}
		}
		c.wordsOf[spec.Name] = wordSet{}
		for _, word := range spell.Words(spec.Cues.Sure + " " + spec.Cues.Likely + " " + spec.Cues.Faint) {
			c.wordsOf[spec.Name][stem(word)], c.vocabulary[stem(word)] = true, true
			c.spellings = append(c.spellings, word, word+"s")
		}
	}
}

func (c *catalog) rankReads(tokens []token) []match {
	var candidates []cue
	for i, tok := range tokens {
		if !slices.ContainsFunc(tokens[:i], func(earlier token) bool { return earlier.stem == tok.stem }) {
			candidates = append(candidates, c.readCues[tok.stem]...)
		}
	}
	return rank(candidates, tokens)
}

// pointsOutside reports whether tokens have a word of some attached tool's.
func (c *catalog) pointsOutside(tokens []token) bool {
	return slices.ContainsFunc(c.entries, func(e entry) bool { return e.Server != "" && anyIn(e.cues, tokens) })
}

func (c *catalog) find(name string) (entry, bool) {
	i := slices.IndexFunc(c.entries, func(e entry) bool { return e.Name == name })
	if i < 0 {
		return entry{}, false
	}
	return c.entries[i], true
}

// AllTools describes every tool that the caller in ctx may use, with every argument.
func (a *Agent) AllTools(ctx context.Context) (all api.Tools, err error) {
	c, err := a.discover(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range c.entries {
		all = append(all, e.full)
	}
	return all, nil
}
