package agent

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/tools"
	"prodsec/tools/card"
)

// CallOverMCP makes one of the model's calls, through the MCP client, for the caller in ctx.
func (a *Agent) CallOverMCP(ctx context.Context, request card.Request) tools.Call {
	ctx, call := tools.Capture(ctx)
	params := mcp.CallToolParams{Name: request.Tool, Arguments: request.Arguments}
	_, err := a.client.CallTool(ctx, mcp.CallToolRequest{Params: params})
	if err == nil {
		return *call
	}

	refusal := tools.Refuse(tools.NotFound, "There is no tool %.60q.", request.Tool)
	if !errors.Is(err, mcp.ErrInvalidParams) {
		a.log.Error("tool call failed", "tool", request.Tool, "error", err)
		refusal = tools.Refuse(tools.Unavailable, "%s did not answer. The cause is in prodsec's log.", request.Tool)
	}
	return tools.Call{Request: request, Refusal: refusal, Audience: tools.Members}
}

// OutcomeText returns a call's result or refusal, as the model is told it.
func OutcomeText(call tools.Call) string {
	if call.Refusal != nil {
		return "Error: " + call.Refusal.Error()
	}
	return string(call.JSON())
}

func succeeded(call tools.Call) bool { return call.Refusal == nil }

func refused(call tools.Call) bool { return call.Refusal != nil }
