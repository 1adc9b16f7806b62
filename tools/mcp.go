package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"prodsec/tools/card"
)

// The keys that prodsec adds to the _meta of an MCP result.
const (
	// metaProposal holds the proposal that was made in place of the call.
	metaProposal = "prodsec/proposal"
	// metaRestricted is true when the result is for the caller alone.
	metaRestricted = "prodsec/restricted"
	// metaRefusal holds the [Refusal] of an error result.
	metaRefusal = "prodsec/refusal"
)

const instructions = "Product-security intake. Verdicts come from the tools: report them as they are, " +
	"and never infer one. READY means that an assessment can begin; it is not a sign-off."

// NewServer returns an MCP server that passes every call to the gate, for the caller in the request's context.
// It lists only the read and write tools that this caller may use.
func NewServer(g *Gate, version string) *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(g.completeListing)
	hooks.AddBeforeCallTool(g.auditUnknownTool)
	hooks.AddOnError(g.auditUnknownRead)
	s := server.NewMCPServer(
		"prodsec",
		version,
		server.WithHooks(hooks),
		server.WithInstructions(instructions),
		server.WithToolCapabilities(false),
		server.WithResourceCapabilities(false, false),
		server.WithPromptCapabilities(false),
	)

	add := func(added []Definition) {
		for _, tool := range added {
			s.AddTool(mcpTool(tool), g.handleMCP)
			g.serveResource(s, tool)
			g.servePrompts(s, tool)
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.onAttach = append(g.onAttach, add)
	add(g.tools)
	return s
}

// mcpTool describes a tool without its schemas. They are slow to build, so [Gate.completeListing] adds them.
func mcpTool(tool Definition) mcp.Tool {
	return mcp.Tool{
		Name:        tool.Name,
		Description: tool.Description,
		Annotations: mcp.ToolAnnotation{
			Title:           tool.title(),
			ReadOnlyHint:    new(!tool.Writes()),
			DestructiveHint: new(tool.Writes() && !tool.OnlyAdds),
			IdempotentHint:  new(!tool.Writes()),
			OpenWorldHint:   new(tool.remote != nil),
		},
	}
}

// completeListing keeps the tools that the caller may use, and adds their schemas.
// The server's own tool filter is not used, because it would reject a hidden tool's call before the gate audits it.
func (g *Gate) completeListing(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
	caller := CallerFrom(ctx).Within(Read | Write)
	usable := make([]mcp.Tool, 0, len(result.Tools))
	for _, listed := range result.Tools {
		tool, _ := g.Lookup(listed.Name)
		if !caller.MayUse(tool) {
			continue
		}
		schemas, err := tool.mcpSchemas()
		if err != nil {
			g.log.Error("cannot describe a tool", "tool", tool.Name, "error", err)
			continue
		}
		listed.RawInputSchema = schemas.input
		listed.RawOutputSchema = schemas.output
		usable = append(usable, listed)
	}
	result.Tools = usable
}

// auditUnknownTool gives a call of an unknown tool its audit record. The server answers that call itself.
func (g *Gate) auditUnknownTool(ctx context.Context, _ any, request *mcp.CallToolRequest) {
	if _, known := g.Lookup(request.Params.Name); !known {
		g.Call(ctx, requestOf(*request))
	}
}

func requestOf(request mcp.CallToolRequest) card.Request {
	return card.Request{Tool: request.Params.Name, Arguments: request.Params.RawArguments}
}

type captureKey struct{}

// Capture returns a context for one MCP tool call within this process, and the [Call] that the server fills in.
// This gives the agent the typed result, so that it never decodes the JSON again.
func Capture(ctx context.Context) (context.Context, *Call) {
	call := new(Call)
	return context.WithValue(ctx, captureKey{}, call), call
}

func (g *Gate) handleMCP(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := g.Call(ctx, requestOf(request))
	if captured, ok := ctx.Value(captureKey{}).(*Call); ok {
		*captured = call
	}

	if call.Refusal != nil {
		reply := mcp.NewToolResultError(call.Refusal.Error())
		reply.Meta = mcp.NewMetaFromMap(map[string]any{metaRefusal: call.Refusal})
		return reply, nil
	}
	if call.Proposal != nil {
		reply := mcp.NewToolResultText("Nothing has changed yet. The person has been asked to confirm it.")
		reply.Meta = mcp.NewMetaFromMap(map[string]any{metaProposal: call.Proposal, metaRestricted: true})
		return reply, nil
	}

	encoded, err := json.Marshal(call.Value)
	if err != nil {
		return nil, fmt.Errorf("encode result: %w", err)
	}
	reply := &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded), Content: []mcp.Content{}}
	// Outside clients may read only the text. The agent does not need it, and the copy would double its work.
	if _, inProcess := server.ClientSessionFromContext(ctx).(*server.InProcessSession); !inProcess {
		reply.Content = append(reply.Content, mcp.NewTextContent(string(encoded)))
	}
	if call.Private() {
		reply.Meta = mcp.NewMetaFromMap(map[string]any{metaRestricted: true})
	}
	return reply, nil
}
