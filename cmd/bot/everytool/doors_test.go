package everytool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A door is one way to call a tool.
type door struct {
	// name is also how the door's name in the audit log begins.
	name string
	// reaches reports whether the door is meant to be able to make the call.
	reaches func(tools.Definition, example) bool
	call    func(*site, call) (timing, error)
}

const gateDoor = "gate"

func (d door) made(r store.AuditRecord) bool { return strings.HasPrefix(r.Door, d.name) }

var (
	// inProcess is not a door that people use. It shows what a tool costs by itself, and is the one to profile.
	inProcess = door{gateDoor, func(tools.Definition, example) bool { return true }, (*site).timeGate}

	// commandLine starts the binary for each call.
	commandLine = door{"cli", commandLineReaches, (*site).timeCommand}

	doors = []door{
		inProcess,
		{"slack", slackReaches, (*site).timeSlack},
		commandLine,
		{"mcp", mcpReaches, (*site).timeMCP},
		{"http", httpReaches, (*site).timeHTTP},
	}
)

// slackReaches holds for what a button or a slash command can call. The other direct reads are the bot's own.
func slackReaches(tool tools.Definition, _ example) bool {
	if tool.Class == tools.Direct {
		return tool.Writes() || tool.ReturnsFile() || len(tool.Commands) > 0
	}
	return tool.Class != tools.Local
}

// commandLineReaches holds unless the call has a file that "prodsec call" cannot send.
func commandLineReaches(_ tools.Definition, e example) bool {
	return len(e.Command) > 0 || len(e.File) == 0 || e.With["path"] != nil
}

func mcpReaches(tool tools.Definition, e example) bool {
	return tool.Class&(tools.Read|tools.Write) != 0 && len(e.File) == 0
}

func httpReaches(tool tools.Definition, e example) bool { return e.Route != "" || mcpReaches(tool, e) }

// serve runs the binary's serve command, for Slack and HTTP.
func (s *site) serve() (stop func()) {
	s.tokens = map[user]string{}
	s.mcpClients = map[user]*client.Client{}
	serve := s.Start(s.binary)
	s.WaitConnected()
	s.baseURL = s.URLOf(serve)
	return func() {
		serve.Kill()
		for _, c := range s.mcpClients {
			_ = c.Close()
		}
	}
}

// asFlag has a command run with a user's rights. The local operator is an admin already.
func (c call) asFlag() []string {
	if c.As == "" {
		return nil
	}
	return []string{"--as", c.caller.email}
}

func (s *site) startMCP(flags []string) *client.Client {
	inDir := func(ctx context.Context, name string, env, args []string) (*exec.Cmd, error) {
		command := exec.CommandContext(ctx, name, args...)
		command.Dir = s.Dir
		command.Env = env
		return command, nil
	}
	args := append([]string{"mcp", "--allow-writes"}, flags...)
	c, err := client.NewStdioMCPClientWithOptions(s.binary, s.Environ(), args, transport.WithCommandFunc(inDir))
	if err != nil {
		s.TB.Fatal(err)
	}
	s.TB.Cleanup(func() { _ = c.Close() })
	if _, err := c.Initialize(s.TB.Context(), mcp.InitializeRequest{}); err != nil {
		s.TB.Fatal(err)
	}
	return c
}

func (s *site) timeGate(c call) (timing, error) {
	var took timing
	run := func() {
		began, used := time.Now(), usedCPU()
		s.callGate(c, 0).JSON()
		took.spent = time.Since(began)
		if *cpuTime {
			took.spent = usedCPU() - used
		}
	}
	if s.proxy == nil {
		run()
	} else {
		took.trips = len(s.proxy.Trips(run))
	}
	return took, nil
}

func (s *site) timeCommand(c call) (timing, error) {
	args := c.Command
	if len(args) == 0 {
		args = []string{"call", c.tool.Name, string(c.request.Arguments)}
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(s.TB.Context(), s.binary, slices.Concat(args, c.asFlag())...)
	command.Dir = s.Dir
	command.Env = s.Environ()
	command.Stdin = strings.NewReader(c.content)
	command.Stdout = io.Discard
	command.Stderr = &stderr

	began := time.Now()
	err := command.Run()
	took := timing{spent: time.Since(began)}
	if err != nil && command.ProcessState.ExitCode() != cli.ExitNegative {
		return timing{}, fmt.Errorf("%w: %s", err, &stderr)
	}
	if *cpuTime {
		took.spent = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	return took, nil
}

func (s *site) timeMCP(c call) (timing, error) {
	if s.mcpClients[c.caller] == nil {
		s.mcpClients[c.caller] = s.startMCP(c.asFlag())
	}
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: c.tool.Name, Arguments: c.request.Arguments}}
	began := time.Now()
	_, err := s.mcpClients[c.caller].CallTool(s.TB.Context(), request)
	return timing{spent: time.Since(began)}, err
}

// timeHTTP uses the tool's own route, or else MCP over HTTP.
func (s *site) timeHTTP(c call) (timing, error) {
	if s.tokens[c.caller] == "" {
		s.tokens[c.caller] = strings.TrimSpace(s.MustRun("token", "create", c.caller.email, "--scope", "write"))
	}
	method, path, _ := strings.Cut(cmp.Or(c.Route, "POST /mcp"), " ")
	body := c.content
	if c.Route == "" {
		const format = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`
		body = fmt.Sprintf(format, c.tool.Name, c.request.Arguments)
	}
	request, err := http.NewRequestWithContext(s.TB.Context(), method, s.baseURL+path, strings.NewReader(body))
	if err != nil {
		return timing{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+s.tokens[c.caller])

	began := time.Now()
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return timing{}, err
	}
	_, err = io.Copy(io.Discard, reply.Body)
	return timing{spent: time.Since(began)}, errors.Join(err, reply.Body.Close())
}

// timeSlack is from a click or a slash command until the reply has arrived. Each call has a channel of its own, so
// that no other message is taken for its reply.
func (s *site) timeSlack(c call) (timing, error) {
	channel := fmt.Sprint("CCALL", s.draw("n"))
	s.AddChannel(slacktest.Channel{ID: channel, Name: strings.ToLower(channel)})
	userID := c.caller.slackID
	isReply := func(m slacktest.Message) bool { return m.Channel == channel || len(m.Files) > 0 }

	var send func()
	if c.tool.Class == tools.Direct && len(c.tool.Commands) > 0 {
		command := c.tool.Commands[0]
		send = func() { s.Command(userID, channel, command.Name, command.Text) }
	} else {
		message, err := s.messageWithButton(channel, c)
		if err != nil {
			return timing{}, err
		}
		send = func() { s.Click(userID, message, buttonLabel) }
	}

	began := time.Now()
	send()
	s.Next(isReply)
	return timing{spent: time.Since(began)}, nil
}

const buttonLabel = "Call"

// messageWithButton returns a card whose one button makes the call.
func (s *site) messageWithButton(channel string, c call) (slacktest.Message, error) {
	button := card.RequestButton(buttonLabel, c.withoutFileID())
	button.Intent.Download = c.tool.ReturnsFile()
	if c.fileName != "" {
		button.Intent.Upload = s.AddFile(slacktest.File{Name: c.fileName, Content: []byte(c.content)}).ID
	}
	drawn := blockkit.Single(card.Card{Title: c.name, Actions: []card.Action{button}})
	raw, err := json.Marshal(map[string][]slack.Block{"blocks": drawn.Blocks})
	return slacktest.Message{Channel: channel, TS: fmt.Sprint("1.", s.draw("n")), Raw: raw}, err
}
