package attached

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/tools"
)

const (
	// separator joins a server's name to its tool's.
	separator      = "__"
	maxDescription = 300
)

// defineTools takes only the tools that the settings list, of those that the server has listed.
func (s *supervisor) defineTools(listed []mcp.Tool) []tools.Definition {
	var defined []tools.Definition
	for _, name := range slices.Concat(s.ReadTools, s.WriteTools) {
		i := slices.IndexFunc(listed, func(t mcp.Tool) bool { return t.Name == name })
		if i < 0 {
			s.log.Warn("the server has no such tool", "tool", name)
			continue
		}
		tool, err := s.defineTool(listed[i])
		if err != nil {
			s.log.Warn("a tool is left out", "tool", name, "error", err)
			continue
		}
		defined = append(defined, tool)
	}
	return defined
}

// defineTool trusts the settings, and not the server, to say whether the tool writes.
func (s *supervisor) defineTool(t mcp.Tool) (tools.Definition, error) {
	schema, err := inputSchema(t)
	if err != nil {
		return tools.Definition{}, err
	}

	description := strings.Join(strings.Fields(t.Description), " ")
	tool := tools.Definition{
		Name:        s.Name + separator + t.Name,
		Description: fmt.Sprintf("%.*s", maxDescription, description),
		Class:       tools.Read,
		Needs:       tools.Reviewer,
		Server:      s.Name,
	}
	if slices.Contains(s.WriteTools, t.Name) {
		tool.Class = tools.Write
	}
	if s.ForMembers {
		tool.Needs = tools.Member
	}
	return tools.DefineOutside(tool, schema, s.remote(t.Name))
}

// inputSchema goes through JSON, because an [mcp.Tool] can hold its schema in either of two fields.
func inputSchema(t mcp.Tool) (json.RawMessage, error) {
	encoded, err := json.Marshal(t)
	if err != nil {
		return nil, fmt.Errorf("encode tool: %w", err)
	}
	var wire struct {
		Schema json.RawMessage `json:"inputSchema"`
	}
	if err := json.Unmarshal(encoded, &wire); err != nil {
		return nil, fmt.Errorf("decode tool: %w", err)
	}
	return wire.Schema, nil
}

// remote returns the function that calls a tool, over whichever connection is current at that time.
func (s *supervisor) remote(name string) tools.Remote {
	return func(ctx context.Context, arguments json.RawMessage) (tools.OutsideResult, error) {
		c := s.current.Load()
		if c == nil {
			return tools.OutsideResult{}, tools.ErrNotSent
		}
		result, err := c.call(ctx, name, arguments)
		if err != nil {
			return tools.OutsideResult{}, err
		}
		result.Server = s.Name
		result.Tool = name
		return result, nil
	}
}
