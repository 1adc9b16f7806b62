package agent

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/ollama/ollama/api"

	"prodsec/tools"
)

// A catalog holds the tools that one kind of caller may use, as the model sees them.
type catalog struct {
	generation int
	entries    []entry // in the server's order, which is stable
}

// An entry is one tool of a catalog.
type entry struct {
	tools.Definition
	// full has every argument. brief leaves out those that a model has no use for.
	full, brief api.Tool
	// size is the bytes that brief adds to a JSON list.
	size int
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
	c := &catalog{generation: generation}
	for _, tool := range listed.Tools {
		spec, _ := a.gate.Lookup(tool.Name)
		e, err := newEntry(spec, tool)
		if err != nil {
			a.log.Warn("tool not offered to the model", "tool", tool.Name, "error", err)
			continue
		}
		c.entries = append(c.entries, e)
	}
	a.catalogs.Store(key, c)
	return c, nil
}

func newEntry(spec tools.Definition, tool mcp.Tool) (entry, error) {
	full, err := convertTool(tool)
	if err != nil {
		return entry{}, err
	}
	e := entry{Definition: spec, full: full, brief: full}
	if spec.Server == "" {
		e.brief = without(full, unneeded...)
	}
	if filters(spec) {
		// Small models put every filter into this object. One that the question needs is told its value.
		e.brief = without(e.brief, "answers")
	}
	encoded, err := json.Marshal(e.brief)
	if err != nil {
		return entry{}, err
	}
	e.size = len(encoded) + len(",")
	return e, nil
}

// unneeded are the arguments of our own tools that a model has no use for.
var unneeded = []string{"offset", "limit", "seen", "file_id"}

func without(tool api.Tool, names ...string) api.Tool {
	needed := api.NewToolPropertiesMap()
	for name, property := range tool.Function.Parameters.Properties.All() {
		if !slices.Contains(names, name) {
			needed.Set(name, property)
		}
	}
	tool.Function.Parameters.Properties = needed
	return tool
}

func findEntry(entries []entry, name string) (entry, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.Name == name })
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

// groupOf returns the group of a tool's questions, or "".
func groupOf(tool tools.Definition) tools.Group {
	if len(tool.Questions) == 0 {
		return ""
	}
	return tool.Questions[0].Group
}

func searches(tool tools.Definition) bool {
	return len(tool.Questions) > 0 && tool.Questions[0].Searches
}

// filters reports whether a tool lists products or controls, so that any word of a question may be a condition for it.
func filters(tool tools.Definition) bool {
	group := groupOf(tool)
	return (group == tools.ListsOfProducts || group == tools.ListsOfControls) && !searches(tool)
}
