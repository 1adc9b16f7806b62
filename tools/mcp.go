package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// The keys under which prodsec adds to MCP's _meta.
const (
	// MetaProposal, on a result, holds the [store.Proposal] that was made in place of the call.
	MetaProposal = "prodsec/proposal"
	// MetaRestricted, on a result, is true when it is for the caller alone.
	MetaRestricted = "prodsec/restricted"
	// MetaRefusal, on an error result, holds the [Refusal].
	MetaRefusal = "prodsec/refusal"
)

const instructions = "Product-security intake. Verdicts come from the tools: report them as they are, and never infer one. " +
	"READY means that an assessment can begin; it is not a sign-off."

// NewServer returns an MCP server whose every call goes through the gate, for
// the caller in the request's context. It lists only the read and write tools
// that this caller may use.
func NewServer(g *Gate, version string) (*server.MCPServer, error) {
	hooks := &server.Hooks{}
	// A tool filter would turn a hidden tool's call away before the gate could audit it.
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		caller := CallerFrom(ctx).Within(Read | Write)
		result.Tools = slices.DeleteFunc(result.Tools, func(listed mcp.Tool) bool {
			spec, _ := g.Spec(listed.Name)
			return !caller.mayUse(spec)
		})
	})
	hooks.AddBeforeCallTool(func(ctx context.Context, _ any, request *mcp.CallToolRequest) {
		if _, known := g.Spec(request.Params.Name); !known {
			_, _ = g.handle(ctx, *request) // only for the audit record: the server answers this call itself
		}
	})
	hooks.AddOnError(g.auditUnknown)
	s := server.NewMCPServer("prodsec", version, server.WithHooks(hooks), server.WithInstructions(instructions),
		server.WithToolCapabilities(false), server.WithResourceCapabilities(false, false), server.WithPromptCapabilities(false))
	add := func(some []Tool) error {
		for _, t := range some {
			definition, err := t.definition()
			if err != nil {
				return fmt.Errorf("describe %s: %w", t.Name, err)
			}
			s.AddTool(definition, g.handle)
			g.serveReads(s, t)
		}
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.onAttach = append(g.onAttach, func(added []Tool) {
		if err := add(added); err != nil {
			g.log.Error("cannot serve an attached tool", "error", err)
		}
	})
	return s, add(g.tools)
}

func (t Tool) definition() (mcp.Tool, error) {
	output, err := jsonschema.ForType(t.output, schemaOptions)
	if err != nil {
		return mcp.Tool{}, err
	}
	d := mcp.Tool{Name: t.Name, Description: t.Description, Annotations: mcp.ToolAnnotation{
		Title: t.title(), ReadOnlyHint: new(!t.Writes()), DestructiveHint: new(t.Writes() && !t.OnlyAdds), IdempotentHint: new(!t.Writes()), OpenWorldHint: new(t.remote != nil),
	}}
	if d.RawInputSchema, err = json.Marshal(portable(t.input.CloneSchemas())); err != nil {
		return mcp.Tool{}, err
	}
	d.RawOutputSchema, err = json.Marshal(portable(output))
	return d, err
}

// portable rewrites each list of types as an anyOf, since some clients know only single types.
func portable(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	for name, property := range s.Properties {
		s.Properties[name] = portable(property)
	}
	if s.Items, s.AdditionalProperties = portable(s.Items), portable(s.AdditionalProperties); len(s.Types) == 0 {
		return s
	}
	choice := &jsonschema.Schema{Description: s.Description}
	for _, name := range s.Types {
		branch := jsonschema.Schema{}
		if name != "null" {
			branch = *s.CloneSchemas()
		}
		branch.Type, branch.Types, branch.Description = name, nil, ""
		choice.AnyOf = append(choice.AnyOf, &branch)
	}
	return choice
}

func (g *Gate) handle(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := g.Call(ctx, request.Params.Name, request.Params.RawArguments)
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		reply := mcp.NewToolResultError(refusal.Error())
		reply.Meta = mcp.NewMetaFromMap(map[string]any{MetaRefusal: refusal})
		return reply, nil
	}
	if result.Proposal != nil {
		reply := mcp.NewToolResultText("Nothing has changed yet. The person has been asked to confirm it.")
		reply.Meta = mcp.NewMetaFromMap(map[string]any{MetaProposal: result.Proposal, MetaRestricted: true})
		return reply, nil
	}
	encoded, err := json.Marshal(result.Value)
	if err != nil {
		return nil, fmt.Errorf("encode result: %w", err)
	}
	reply := &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded), Content: []mcp.Content{}}
	// Outside clients may read only the text. The agent does not, and the copy would double its work.
	if _, inProcess := server.ClientSessionFromContext(ctx).(*server.InProcessSession); !inProcess {
		reply.Content = append(reply.Content, mcp.NewTextContent(string(encoded)))
	}
	if result.Restricted {
		reply.Meta = mcp.NewMetaFromMap(map[string]any{MetaRestricted: true})
	}
	return reply, nil
}
