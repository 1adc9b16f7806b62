package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ollama/ollama/api"

	"prodsec/tools"
)

const (
	// contextTokens is fixed, because Ollama reloads the model when it changes.
	contextTokens = 16384
	replyTokens   = 512
	// defaultKeepAlive outlasts a night. Ollama's own five minutes would have most questions wait for the model to load.
	defaultKeepAlive = 24 * time.Hour
	// maxWaiting bounds the questions that hold or wait for the model, and maxWaitingEach
	// one person's. Ollama itself would queue them without limit. People take turns.
	maxWaiting, maxWaitingEach = 12, 8
)

// A Model is a model on an Ollama server.
type Model struct {
	// Observe, if it is set before the first question, sees what each call cost and whether it failed.
	Observe func(tokens int, took time.Duration, err error)
	// KeepAlive is how long Ollama keeps the model loaded after a call, or for ever if it is negative.
	// It may be changed before the first question.
	KeepAlive time.Duration

	name   string
	host   *url.URL
	http   *http.Client
	log    *slog.Logger
	vetted atomic.Bool
	line   *tools.UserLimiter
	turn   chan struct{} // held by the question that has the model
}

// NewModel names a model. It does not contact the server. host takes the forms
// of OLLAMA_HOST, and empty means Ollama's default.
func NewModel(host, name string, log *slog.Logger) (*Model, error) {
	address, err := parseHost(cmp.Or(host, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	// The zero Transport uses no proxy, which would see every prompt.
	client := &http.Client{Transport: &http.Transport{}}
	return &Model{
		KeepAlive: defaultKeepAlive, name: strings.TrimSuffix(name, ":local"), host: address, http: client, log: log,
		line: &tools.UserLimiter{Most: maxWaiting, Each: maxWaitingEach, AtOnce: 1}, turn: make(chan struct{}, 1),
	}, nil
}

// SetDial replaces the function that connects to the server. It may be called before the first question.
func (m *Model) SetDial(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	m.http.Transport = &http.Transport{DialContext: dial}
}

func parseHost(host string) (*url.URL, error) {
	bare := !strings.Contains(host, "://")
	if bare {
		host = "http://" + host
	}
	address, err := url.Parse(host)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("OLLAMA_HOST must be a host, a host and port, or an http or https URL")
	}
	if bare && address.Port() == "" {
		address.Host = net.JoinHostPort(address.Hostname(), "11434")
	}
	return address, nil
}

// acquire waits for the model, for the caller in ctx, and returns the function that frees it.
func (m *Model) acquire(ctx context.Context) (release func(), err error) {
	leave, err := m.line.Take(ctx, tools.CallerFrom(ctx).ID())
	if errors.Is(err, tools.ErrBusy) {
		return nil, troublef(Busy, "The model is busy with other questions. Please ask again in a minute.")
	} else if err != nil {
		return nil, err
	}
	select {
	case m.turn <- struct{}{}:
		return func() { <-m.turn; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// vet refuses a model that would send prompts off the machine.
func (m *Model) vet(ctx context.Context) error {
	if m.vetted.Load() {
		return nil
	}
	remote := troublef(ModelUnfit, "The model %s runs in Ollama's cloud, and prodsec uses only local models.", m.name)
	name, server := strings.ToLower(m.name), strings.ToLower(m.host.Hostname())
	if strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud") || strings.HasSuffix("."+server, ".ollama.com") {
		return remote
	}
	shown, err := api.NewClient(m.host, m.http).Show(ctx, &api.ShowRequest{Model: m.local()})
	if _, answered := errors.AsType[api.StatusError](err); answered {
		return nil // the chat will meet the same fault, and its name keeps it local
	}
	if err != nil {
		return err
	}
	if shown.RemoteHost != "" {
		return remote
	}
	if ip := net.ParseIP(server); server != "localhost" && !ip.IsLoopback() && !ip.IsUnspecified() {
		m.log.Warn("questions and tool results go to a model on another host", "host", m.host.Host)
	}
	m.vetted.Store(true)
	return nil
}

// Examine asks the server, without running the model, whether that is there, is local and can call tools.
func (m *Model) Examine(ctx context.Context) *Trouble {
	var shown *api.ShowResponse
	err := m.vet(ctx)
	if err == nil {
		shown, err = api.NewClient(m.host, m.http).Show(ctx, &api.ShowRequest{Model: m.local()})
	}
	if err == nil && !slices.Contains(shown.Capabilities, "tools") {
		err = api.StatusError{ErrorMessage: lacksTools}
	}
	if err != nil {
		return m.explain(err)
	}
	return nil
}

const lacksTools = "does not support tools"

// local is the name that makes Ollama refuse to forward a request.
func (m *Model) local() string { return m.name + ":local" }

// errGarbled is a reply that a second try may get right.
var errGarbled = errors.New("the model's reply is unusable")

// Usage is what has been spent on the model.
type Usage struct {
	ModelCalls int `json:"model_calls"`
	// FailedCalls are those of them that broke off, timed out or were refused.
	FailedCalls int `json:"failed_calls"`
	// Tokens counts those of prompts, cached or not, and of replies.
	Tokens int `json:"tokens"`
}

// Chat returns the model's next message, gathered from every chunk, and adds its cost to usage.
func (m *Model) Chat(ctx context.Context, messages []api.Message, offered api.Tools, usage *Usage) (api.Message, error) {
	return m.chat(ctx, messages, offered, replyTokens, usage)
}

func (m *Model) chat(ctx context.Context, messages []api.Message, offered api.Tools, mostTokens int, usage *Usage) (api.Message, error) {
	if err := m.vet(ctx); err != nil {
		return api.Message{}, err
	}
	usage.ModelCalls++
	began, tokensBefore := time.Now(), usage.Tokens
	reply := api.Message{Role: "assistant"}
	var ending string
	err := m.stream(ctx, &api.ChatRequest{
		Model: m.local(), Messages: messages, Tools: offered,
		Think: &api.ThinkValue{Value: false},
		// Left on, these two drop the question from an oversized chat without a word.
		Truncate: new(false), Shift: new(false),
		KeepAlive: &api.Duration{Duration: m.KeepAlive},
		Options: map[string]any{
			"num_ctx": contextTokens, "num_predict": mostTokens, "temperature": 0,
			// A model's own penalties would steer it away from the ids and names that it must repeat.
			"presence_penalty": 0, "frequency_penalty": 0, "repeat_penalty": 1,
		},
	}, func(chunk api.ChatResponse) {
		reply.Content += chunk.Message.Content
		reply.Thinking += chunk.Message.Thinking
		reply.ToolCalls = append(reply.ToolCalls, chunk.Message.ToolCalls...)
		if chunk.Done {
			usage.Tokens += chunk.PromptEvalCount + chunk.EvalCount
			ending = cmp.Or(chunk.DoneReason, "stop")
		}
	})
	if err == nil && ending != "stop" {
		err = fmt.Errorf("%w: it ended with %q", errGarbled, ending)
	}
	if err != nil {
		usage.FailedCalls++
	}
	if m.Observe != nil {
		m.Observe(usage.Tokens-tokensBefore, time.Since(began), err)
	}
	return reply, err
}

// explain words a failure for the asker. The server's address goes only to the log.
func (m *Model) explain(err error) *Trouble {
	if trouble, ok := errors.AsType[*Trouble](err); ok {
		return trouble
	}
	status, _ := errors.AsType[api.StatusError](err)
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return troublef(TimedOut, "The model took too long to answer.")
	case unreachable:
		return troublef(ModelUnreachable, "Ollama, which runs the model, cannot be reached. An admin can start it, or check OLLAMA_HOST.")
	case status.StatusCode == http.StatusNotFound:
		return troublef(ModelUnfit, "Ollama does not have the model %s. An admin can get it with: ollama pull %[1]s", m.name)
	case strings.Contains(status.ErrorMessage, lacksTools):
		return troublef(ModelUnfit, "The model %s cannot call tools. An admin can set OLLAMA_MODEL to one that can.", m.name)
	case status.StatusCode == http.StatusServiceUnavailable:
		return troublef(Busy, "Ollama is busy. Please ask again in a minute.")
	case strings.Contains(status.ErrorMessage, "context"):
		return troublef(TooLong, "That needs more than the model can hold at once. Please ask about less.")
	default:
		return troublef(Failed, "The model gave no usable answer.")
	}
}
