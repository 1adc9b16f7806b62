// Package agent turns a question into tool calls and an answer.
//
// A plain question is matched against the phrases that the tools declare, with
// no model. Anything else goes to a loop in which a local model calls read tools.
// Both reach the tools through an MCP client, for the caller in the context. The
// agent decides nothing: doors draw verdicts from the tools' results.
package agent

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"prodsec/rules/secret"
	"prodsec/tools"
)

// MaxQuestion is the greatest length of a question, in characters.
const MaxQuestion = 4000

// Limits bound the work for one question.
type Limits struct {
	Rounds, Calls int
	// PerTool, PerModelCall and Total are deadlines. Total includes waiting for the model.
	PerTool, PerModelCall, Total time.Duration
}

// DefaultLimits are the limits of a new agent.
var DefaultLimits = Limits{Rounds: 10, Calls: 20, PerTool: 30 * time.Second, PerModelCall: 120 * time.Second, Total: 300 * time.Second}

// An Agent answers questions. It is safe for concurrent use.
type Agent struct {
	// Limits may be changed before the first question.
	Limits Limits

	client   *client.Client
	model    *Model
	log      *slog.Logger
	catalogs sync.Map // tools.Role to catalog
}

// New connects an agent to an MCP server in this process. A nil model turns the model off.
func New(ctx context.Context, s *server.MCPServer, model *Model, log *slog.Logger) (*Agent, error) {
	c, err := client.NewInProcessClient(s)
	if err == nil {
		err = c.Start(ctx)
	}
	if err == nil {
		_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "prodsec-agent", Version: "1"}}})
	}
	if err != nil {
		return nil, fmt.Errorf("connect to the tools: %w", err)
	}
	return &Agent{Limits: DefaultLimits, client: c, model: model, log: log}, nil
}

// Close disconnects from the tools.
func (a *Agent) Close() error { return a.client.Close() }

// An Answer is everything that came of one question.
type Answer struct {
	Calls []Call
	// Prose is the model's own words, if it had any that may be shown.
	Prose string
	// Note is ours: how the question was understood, or why the prose is withheld.
	Note string
	// Trouble says why the question was not answered in full. Calls may still hold results.
	Trouble    *Trouble
	ModelCalls int
}

// Restricted reports whether the answer used data that is for the asker alone.
func (a Answer) Restricted() bool {
	return slices.ContainsFunc(a.Calls, func(c Call) bool { return c.Restricted })
}

// Ask answers a question for the caller in ctx. watch, if not nil, sees each
// tool call as soon as it has returned.
func (a *Agent) Ask(ctx context.Context, question string, watch func(Call)) Answer {
	return a.ask(ctx, question, watch, a.model)
}

// AskPlainly answers at once if that takes no model, and reports whether it has.
func (a *Agent) AskPlainly(ctx context.Context, question string) (Answer, bool) {
	answer := a.ask(ctx, question, nil, nil)
	return answer, a.model == nil || answer.Trouble == nil || answer.Trouble.Cause != ModelOff
}

func (a *Agent) ask(ctx context.Context, question string, watch func(Call), model *Model) Answer {
	if n := utf8.RuneCountInString(question); n > MaxQuestion {
		return Answer{Trouble: troublef(TooLong, "That question has %d characters, and the limit is %d.", n, MaxQuestion)}
	}
	if secret.In(question) {
		return Answer{Trouble: troublef(Refused, "%s", tools.SecretRefused("").Message)}
	}
	ctx, cancel := context.WithTimeout(ctx, a.Limits.Total)
	defer cancel()
	ctx = tools.WithCaller(ctx, tools.CallerFrom(ctx).Within(tools.Read))
	t := &turn{agent: a, watch: watch}
	var err error
	if t.catalog, err = a.discover(ctx); err != nil {
		a.log.Error("cannot list tools", "error", err)
		return Answer{Trouble: troublef(Failed, "The tools cannot be reached. The cause is in prodsec's log.")}
	}
	switch {
	case t.answerPlainly(ctx, question):
	case model == nil:
		t.answer.Trouble = troublef(ModelOff, "The model is turned off, so I can answer only plain questions.")
	default:
		t.answer.Trouble = t.converse(ctx, question)
	}
	return t.answer
}

// A turn is the work on one question.
type turn struct {
	agent   *Agent
	catalog catalog
	watch   func(Call)
	answer  Answer
}

func (t *turn) keep(call Call) {
	t.answer.Calls = append(t.answer.Calls, call)
	if t.watch != nil {
		t.watch(call)
	}
}
