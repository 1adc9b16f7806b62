package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A Prompt is a task for an outside client's model, with the results that it needs already read.
type Prompt struct {
	Name, Description string
	// Argument, if set, is the one argument of the prompt and of each of its reads.
	Argument string
	// AlsoReads names the tools whose results follow that of the prompt's own.
	AlsoReads []string
	Task      string
}

const jsonType = "application/json"

// serveReads gives a tool its other names. They lead to the same gate.
func (g *Gate) serveReads(s *server.MCPServer, t Tool) {
	read := func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		arguments := map[string]string{}
		for name, value := range request.Params.Arguments {
			values, _ := value.([]string) // as a template's variables come
			arguments[name] = strings.Join(values, ",")
		}
		text, err := g.readAsText(ctx, t.Name, arguments)
		if refusal, _ := errors.AsType[*Refusal](err); refusal != nil && refusal.Code == NotFound {
			err = fmt.Errorf("%w: %w", server.ErrResourceNotFound, err)
		}
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: jsonType, Text: text}}, err
	}
	switch {
	case strings.Contains(t.Resource, "{"):
		s.AddResourceTemplate(mcp.NewResourceTemplate(t.Resource, t.title(), mcp.WithTemplateDescription(t.Description), mcp.WithTemplateMIMEType(jsonType)), read)
	case t.Resource != "":
		s.AddResource(mcp.NewResource(t.Resource, t.title(), mcp.WithResourceDescription(t.Description), mcp.WithMIMEType(jsonType)), read)
	}
	for _, p := range t.Prompts {
		definition := mcp.Prompt{Name: p.Name, Description: p.Description}
		if p.Argument != "" {
			definition.Arguments = []mcp.PromptArgument{{Name: p.Argument, Description: t.input.Properties[p.Argument].Description, Required: true}}
		}
		s.AddPrompt(definition, func(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := p.Task
			for _, tool := range append([]string{t.Name}, p.AlsoReads...) {
				result, err := g.readAsText(ctx, tool, request.Params.Arguments)
				if err != nil {
					return nil, err
				}
				// JSON escapes line breaks and angle brackets, so nothing in a result can end its block.
				text += "\n\n<result tool=\"" + tool + "\">\n" + result + "\n</result>"
			}
			return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
		})
	}
}

func (g *Gate) readAsText(ctx context.Context, tool string, arguments map[string]string) (string, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	result, err := g.Call(WithCaller(ctx, CallerFrom(ctx).Within(Read)), tool, encoded)
	if err == nil {
		encoded, err = json.Marshal(result.Value)
	}
	return string(encoded), err
}

// auditUnknown records a request for a resource or a prompt that there is not, which the server turns away by itself.
func (g *Gate) auditUnknown(ctx context.Context, _ any, method mcp.MCPMethod, _ any, err error) {
	unknown := errors.Is(err, server.ErrResourceNotFound) || errors.Is(err, server.ErrPromptNotFound)
	if unknown && !errors.As(err, new(*Refusal)) {
		_ = g.Deny(ctx, string(method), Refuse(NotFound, "There is nothing of that name.")) // the error is this same refusal
	}
}

func (t Tool) title() string {
	return strings.ToUpper(t.Name[:1]) + strings.Join(strings.FieldsFunc(t.Name[1:], func(r rune) bool { return r == '_' }), " ")
}
