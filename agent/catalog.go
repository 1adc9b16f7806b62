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

// A catalog holds the tools that one kind of caller may use, and says how people ask for them.
type catalog struct {
	generation int
	entries    []entry // in the server's order, which is stable

	// readCues are those of the reads that have examples, by their first stem.
	readCues map[string][]cue
	// phraseCues are those of the reads that declare only phrases.
	phraseCues             []cue
	writeCues, approveCues []cue
	// subjectOf holds, for a read that needs one product, the argument that names it.
	subjectOf map[string]string
	// wordsOf holds the stems of each read's cues.
	wordsOf map[string]wordSet
	// vocabulary has every stem that the planner knows, and spellings has the words of the cues.
	vocabulary wordSet
	spellings  []string
	// examples is trained on first use, which takes a fraction of a second.
	examples func() *classifier
}

// An entry is a tool as the model sees it.
type entry struct {
	tools.Definition
	// full has every argument. brief leaves out those that a model has no use for.
	full, brief api.Tool
	// size is the bytes that brief adds to a JSON list.
	size int
	cues []cue
}

// A catalogKey is a kind of caller.
type catalogKey struct {
	role  tools.Role
	reach tools.Class
}

// AllTools describes every tool that the caller in ctx may use, with every argument.
func (a *Agent) AllTools(ctx context.Context) (api.Tools, error) {
	c, err := a.discover(ctx)
	if err != nil {
		return nil, err
	}
	return tools.Convert(c.entries, func(e entry) api.Tool { return e.full }), nil
}

// discover returns the caller's catalog. It is cached for each kind of caller, until the tools change.
func (a *Agent) discover(ctx context.Context) (*catalog, error) {
	caller := tools.CallerFrom(ctx)
	key := catalogKey{role: caller.Role, reach: caller.Reach}
	generation := a.gate.Generation()
	if cached, ok := a.catalogs.Load(key); ok && cached.(*catalog).generation == generation {
		return cached.(*catalog), nil
	}

	listed, err := a.client.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	c := newCatalog(generation, inTrainingOrder(a.gate.Definitions()))
	for _, tool := range listed.Tools {
		spec, _ := a.gate.Lookup(tool.Name)
		if err := c.add(spec, tool); err != nil {
			a.log.Warn("tool not offered to the model", "tool", tool.Name, "error", err)
		}
	}
	a.catalogs.Store(key, c)
	return c, nil
}

// newCatalog returns a catalog with no entries. It has the cues of all tools, even of those that the caller may not
// use, so that a request for one is recognised and refused.
func newCatalog(generation int, all []tools.Definition) *catalog {
	c := &catalog{
		generation: generation,
		readCues:   map[string][]cue{},
		subjectOf:  map[string]string{},
		wordsOf:    map[string]wordSet{},
		vocabulary: maps.Clone(filler),
	}
	for _, spec := range all {
		switch spec.Class {
		case tools.Write:
			c.writeCues = append(c.writeCues, parseCues(spec.Name, sure, spec.Cues.Sure)...)
		case tools.Approve:
			c.approveCues = append(c.approveCues, cuesOf(spec)...)
		case tools.Read:
			c.addReadCues(spec)
		}
	}
	c.examples = sync.OnceValue(func() *classifier {
		return trainOnce(digestOfCues(all), func() *classifier { return c.learnExamples(all) })
	})
	return c
}

// digestOfCues identifies what a classifier is trained on. Cues and examples are the same for every caller,
// and attached tools have none, so one classifier serves all catalogs.
func digestOfCues(all []tools.Definition) string {
	digest := sha256.New()
	for _, spec := range all {
		if spec.Server == "" {
			_, _ = fmt.Fprintln(digest, spec.Name, spec.Class, spec.Cues) // a write to a hash cannot fail
		}
	}
	return string(digest.Sum(nil))
}

func (c *catalog) addReadCues(spec tools.Definition) {
	switch {
	case spec.Cues.Examples != "":
		for _, phrase := range cuesOf(spec) {
			first := phrase.stems[0]
			c.readCues[first] = append(c.readCues[first], phrase)
		}
	case hasOnlyPhrases(spec):
		c.phraseCues = append(c.phraseCues, cuesOf(spec)...)
	}

	own := wordSet{}
	for _, word := range spell.Words(spec.Cues.Sure + " " + spec.Cues.Likely + " " + spec.Cues.Faint) {
		own[stem(word)] = true
		c.spellings = append(c.spellings, word, word+"s")
	}
	c.wordsOf[spec.Name] = own
	maps.Copy(c.vocabulary, own)
}

// add makes an entry for a tool that the caller may use.
func (c *catalog) add(spec tools.Definition, tool mcp.Tool) error {
	full, err := convertTool(tool)
	if err != nil {
		return err
	}
	e := entry{Definition: spec, full: full, brief: withoutUnneeded(full), cues: cuesOf(spec)}
	if spec.Server != "" {
		e.brief = full
		e.cues = cuesFromDescription(spec)
	}
	encoded, err := json.Marshal(e.brief)
	if err != nil {
		return err
	}
	e.size = len(encoded) + len(",")
	c.entries = append(c.entries, e)

	required := full.Function.Parameters.Required
	isPlannedByCues := spec.Class == tools.Read && spec.Cues.Examples != "" || hasOnlyPhrases(spec)
	if isPlannedByCues && !spec.Cues.Searches && len(required) == 1 && isProductArgument(required[0]) {
		c.subjectOf[spec.Name] = required[0]
	}
	return nil
}

// unneeded are the arguments of our own tools that a model has no use for.
var unneeded = []string{"offset", "limit", "seen", "file_id"}

func withoutUnneeded(tool api.Tool) api.Tool {
	needed := api.NewToolPropertiesMap()
	for name, property := range tool.Function.Parameters.Properties.All() {
		if !slices.Contains(unneeded, name) {
			needed.Set(name, property)
		}
	}
	tool.Function.Parameters.Properties = needed
	return tool
}

// cuesFromDescription makes a faint cue of each word of an attached tool, which declares no cues.
func cuesFromDescription(spec tools.Definition) []cue {
	words := spell.Words(spec.Name + " " + spec.Description)
	words = slices.DeleteFunc(words, func(word string) bool { return filler[stem(word)] })
	slices.Sort(words)
	return parseCues(spec.Name, faint, strings.Join(slices.Compact(words), ","))
}

// find returns the entry of a tool that the caller may use.
func (c *catalog) find(name string) (entry, bool) {
	for i := range c.entries {
		if c.entries[i].Name == name {
			return c.entries[i], true
		}
	}
	return entry{}, false
}

// has reports whether the caller may use a tool.
func (c *catalog) has(name string) bool {
	_, ok := c.find(name)
	return ok
}

// needsSubject reports whether a tool is a read that needs one product.
func (c *catalog) needsSubject(tool string) bool { return c.subjectOf[tool] != "" }

// rankReads scores the reads that have examples, and that have a cue in tokens.
func (c *catalog) rankReads(tokens []token) []match {
	var candidates []cue
	for i, tok := range tokens {
		isRepeat := slices.ContainsFunc(tokens[:i], func(earlier token) bool { return earlier.stem == tok.stem })
		if !isRepeat {
			candidates = append(candidates, c.readCues[tok.stem]...)
		}
	}
	return rank(candidates, tokens)
}

// pointsOutside reports whether tokens have a word of some attached tool.
func (c *catalog) pointsOutside(tokens []token) bool {
	return slices.ContainsFunc(c.entries, func(e entry) bool { return e.Server != "" && anyIn(e.cues, tokens) })
}
