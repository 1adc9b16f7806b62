package attached

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/config"
	"prodsec/tools"
)

// A connection is one life of a server.
type connection struct {
	client *client.Client
	// broken ends, with the cause, when the connection must be replaced.
	broken context.Context
	fail   context.CancelCauseFunc
	child  *exec.Cmd
	stderr tail
}

func dial(ctx context.Context, s config.Server) (c *connection, err error) {
	c = &connection{}
	c.broken, c.fail = context.WithCancelCause(ctx)
	if s.URL != "" {
		headers := map[string]string{}
		if s.Token != "" {
			headers["Authorization"] = "Bearer " + s.Token
		}
		c.client, err = client.NewStreamableHttpClient(s.URL, transport.WithHTTPHeaders(headers))
		return c, err
	}
	// Left to itself, the library would hand the child our whole environment, tokens included.
	command := transport.WithCommandFunc(func(_ context.Context, name string, _, args []string) (*exec.Cmd, error) {
		c.child = exec.Command(name, args...)
		c.child.Env = append([]string{}, s.Env...)
		isolate(c.child)
		return c.child, nil
	})
	c.client = client.NewClient(transport.NewStdioWithOptions(s.Command[0], nil, s.Command[1:], command, transport.WithCommandStderrWriter(&c.stderr)))
	return c, nil
}

// open starts the server and lists its tools.
func (c *connection) open(ctx context.Context) ([]mcp.Tool, error) {
	if err := c.client.Start(c.broken); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	hello := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "prodsec", Version: "1"}}}
	if _, err := within(limited, func() (*mcp.InitializeResult, error) { return c.client.Initialize(limited, hello) }); err != nil {
		return nil, err
	}
	return c.list(ctx)
}

func (c *connection) list(ctx context.Context) ([]mcp.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	listed, err := within(ctx, func() (*mcp.ListToolsResult, error) { return c.client.ListTools(ctx, mcp.ListToolsRequest{}) })
	if err != nil {
		return nil, err
	}
	return listed.Tools, nil
}

// call gives up the connection if the server does not answer. An answer that is an error leaves it as it is.
func (c *connection) call(ctx context.Context, name string, arguments json.RawMessage) (tools.OutsideResult, error) {
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}}
	reply, err := within(ctx, func() (*mcp.CallToolResult, error) { return c.client.CallTool(ctx, request) })
	if errors.As(err, new(*transport.Error)) || errors.Is(err, context.DeadlineExceeded) {
		c.fail(err)
		return tools.OutsideResult{}, err
	}
	if err != nil {
		return tools.OutsideResult{Text: err.Error(), Failed: true}, ctx.Err()
	}
	var parts []string
	for _, content := range reply.Content {
		if text, ok := mcp.AsTextContent(content); ok {
			parts = append(parts, text.Text)
		}
	}
	if len(parts) == 0 {
		parts = []string{string(reply.RawStructuredContent)}
	}
	return tools.OutsideResult{Text: strings.Join(parts, "\n"), Failed: reply.IsError}, nil
}

// within ends with ctx even if fn does not, as when it writes to a child that has stopped reading.
func within[T any](ctx context.Context, fn func() (T, error)) (T, error) {
	var (
		value T
		done  = make(chan error, 1)
	)
	go func() {
		var err error
		value, err = fn()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

// close ends the server and whatever it started, and returns the end of its standard error.
func (c *connection) close() string {
	c.fail(nil)
	if c.child != nil && c.child.Process != nil {
		killGroup(c.child.Process)
	}
	_ = c.client.Close() // it reports how the child ended, which we have just decided
	return c.stderr.String()
}

// A tail keeps the last of what is written to it.
type tail struct {
	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 500
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-kept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.last))
}
