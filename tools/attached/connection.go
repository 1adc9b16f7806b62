package attached

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"prodsec/config"
	"prodsec/tools"
)

// connectTimeout limits the handshake, and each listing of tools.
const connectTimeout = 30 * time.Second

// A connection lasts from one start of a server until it fails or is closed.
type connection struct {
	client *client.Client
	// broken ends when the connection must be replaced. The function fail ends it, and gives the cause.
	broken context.Context
	fail   context.CancelCauseFunc
	// child is nil for a server that is reached over HTTP.
	child  *exec.Cmd
	stderr tailBuffer
}

// newConnection sends nothing and starts nothing. See [connection.open].
func newConnection(ctx context.Context, s config.Server) (*connection, error) {
	c := &connection{}
	if s.URL != "" {
		overHTTP, err := newHTTPClient(s)
		if err != nil {
			return nil, err
		}
		c.client = overHTTP
	} else {
		c.client = c.newStdioClient(s)
	}
	c.broken, c.fail = context.WithCancelCause(ctx)
	return c, nil
}

func newHTTPClient(s config.Server) (*client.Client, error) {
	headers := map[string]string{}
	if s.Token != "" {
		headers["Authorization"] = "Bearer " + s.Token
	}
	return client.NewStreamableHttpClient(s.URL, transport.WithHTTPHeaders(headers))
}

func (c *connection) newStdioClient(s config.Server) *client.Client {
	// By default the library gives the child our whole environment, which has our tokens.
	newCommand := func(_ context.Context, name string, _, args []string) (*exec.Cmd, error) {
		c.child = exec.Command(name, args...)
		c.child.Env = append([]string{}, s.Env...) // never nil, which would also mean our environment
		isolate(c.child)
		return c.child, nil
	}
	stdio := transport.NewStdioWithOptions(
		s.Command[0],
		nil,
		s.Command[1:],
		transport.WithCommandFunc(newCommand),
		transport.WithCommandStderrWriter(&c.stderr),
	)
	return client.NewClient(stdio)
}

// open starts the server and lists its tools.
func (c *connection) open(ctx context.Context) ([]mcp.Tool, error) {
	if err := c.client.Start(c.broken); err != nil {
		return nil, err
	}
	if err := c.initialize(ctx); err != nil {
		return nil, err
	}
	return c.listTools(ctx)
}

func (c *connection) initialize(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()

	var request mcp.InitializeRequest
	request.Params.ClientInfo = mcp.Implementation{Name: "prodsec", Version: "1"}
	_, err := send(ctx, c.client.Initialize, request)
	return err
}

func (c *connection) listTools(ctx context.Context) ([]mcp.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()

	listed, err := send(ctx, c.client.ListTools, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	return listed.Tools, nil
}

// call fails the connection if the server does not answer. An answer that is an error does not fail it.
func (c *connection) call(ctx context.Context, name string, arguments json.RawMessage) (tools.OutsideResult, error) {
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}}
	reply, err := send(ctx, c.client.CallTool, request)
	_, isTransportError := errors.AsType[*transport.Error](err)
	switch {
	case err == nil:
		return tools.OutsideResult{Text: textOf(reply), Failed: reply.IsError}, nil
	case isTransportError || errors.Is(err, context.DeadlineExceeded):
		c.fail(err)
		return tools.OutsideResult{}, err
	case ctx.Err() != nil:
		return tools.OutsideResult{}, ctx.Err()
	default:
		return tools.OutsideResult{Text: err.Error(), Failed: true}, nil
	}
}

// textOf returns a reply's text, or else its structured content.
func textOf(reply *mcp.CallToolResult) string {
	var parts []string
	for _, content := range reply.Content {
		if text, ok := mcp.AsTextContent(content); ok {
			parts = append(parts, text.Text)
		}
	}
	if len(parts) == 0 {
		return string(reply.RawStructuredContent)
	}
	return strings.Join(parts, "\n")
}

// send calls a method of the client, and returns when ctx ends even if the method does not.
// A method can block while it writes to a child that has stopped reading.
func send[In, Out any](ctx context.Context, method func(context.Context, In) (*Out, error), request In) (*Out, error) {
	type outcome struct {
		reply *Out
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		reply, err := method(ctx, request)
		done <- outcome{reply: reply, err: err}
	}()

	select {
	case o := <-done:
		return o.reply, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// close ends the server and whatever it has started. It returns the end of the server's standard error.
func (c *connection) close() string {
	c.fail(nil)
	if c.child != nil && c.child.Process != nil {
		killGroup(c.child.Process)
	}
	_ = c.client.Close() // it would only report that the child was killed
	return c.stderr.String()
}

// A tailBuffer keeps the last bytes that were written to it. It is safe for concurrent use.
type tailBuffer struct {
	mu   sync.Mutex
	last []byte
}

func (t *tailBuffer) Write(p []byte) (int, error) {
	const kept = 500
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, p...)
	t.last = t.last[max(0, len(t.last)-kept):]
	return len(p), nil
}

func (t *tailBuffer) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.last))
}
