// Package agent turns a question into tool calls and a checked answer.
//
// A question passes up to three stages:
//
//  1. The planner matches it with the [tools.Cues] that the tools declare. If it understands every word, it makes the
//     calls itself (plan*.go).
//  2. Otherwise a local model gets the planner's best guess, and calls more tools through an MCP client (loop*.go).
//     A write that the model asks for is only proposed.
//  3. The model's prose is checked against the results (check.go and claims.go).
//
// Every call is made for the caller in the context. Doors draw each verdict from a result, never from the prose.
// Where the agent needs a certain tool, it finds that by its [tools.Purpose], and not by its name.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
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
	"prodsec/store"
	"prodsec/tools"
)

const (
	// MaxQuestion is the greatest length of a question, in characters.
	MaxQuestion = 32000
	// maxPlanned is the longest question that the planner reads, in bytes. Only the model reads a longer one.
	maxPlanned = 4000
)

// Limits bound the work for one question.
type Limits struct {
	// Rounds counts the model's replies, and Calls counts its tool calls.
	Rounds, Calls int
	// PerTool, PerModelCall and Total are timeouts. Total includes the wait for the model.
	PerTool, PerModelCall, Total time.Duration
}

// DefaultLimits are the limits of a new agent.
var DefaultLimits = Limits{
	Rounds:       10,
	Calls:        20,
	PerTool:      30 * time.Second,
	PerModelCall: 120 * time.Second,
	Total:        300 * time.Second,
}

// Deps are what an [Agent] is made from.
type Deps struct {
	// Server runs in this process, in front of Gate.
	Server *server.MCPServer
	Gate   *tools.Gate
	// DB stores conversations.
	DB *store.DB
	// Model is nil when it is off.
	Model *Model
	Log   *slog.Logger
}

// An Agent answers questions. It is safe for concurrent use.
type Agent struct {
	// Limits may be changed before the first question.
	Limits Limits

	client   *client.Client
	gate     *tools.Gate
	db       *store.DB
	model    *Model
	log      *slog.Logger
	catalogs sync.Map // from catalogKey to *catalog
}

// New connects an agent to its tools.
func New(ctx context.Context, d Deps) (*Agent, error) {
	c, err := connect(ctx, d.Server)
	if err != nil {
		return nil, fmt.Errorf("connect to the tools: %w", err)
	}
	return &Agent{Limits: DefaultLimits, client: c, gate: d.Gate, db: d.DB, model: d.Model, log: d.Log}, nil
}

func connect(ctx context.Context, s *server.MCPServer) (*client.Client, error) {
	c, err := client.NewInProcessClient(s)
	if err != nil {
		return nil, err
	}
	if err := c.Start(ctx); err != nil {
		return nil, err
	}

	var request mcp.InitializeRequest
	request.Params.ClientInfo = mcp.Implementation{Name: "prodsec-agent", Version: "1"}
	if _, err := c.Initialize(ctx, request); err != nil {
		return nil, err
	}
	return c, nil
}

// Close disconnects from the tools.
func (a *Agent) Close() error { return a.client.Close() }

// A Question is something to answer.
type Question struct {
	Text string
	// Conversation, if set, names the thread in which a follow-up finds the earlier questions.
	Conversation string
	// ID, if set, keeps a question that is delivered twice from being remembered twice.
	ID string
	// Thinking, if set, is called before the model is.
	Thinking func()
	// Called, if set, gets each call when it returns.
	Called func(tools.Call)
}

// An Answer is everything that came of one question.
type Answer struct {
	Calls []tools.Call
	// Pending are the writes that wait for the asker to confirm them.
	Pending []store.Proposal
	// Prose is the model's own words, as Markdown, if they passed the check.
	Prose string
	// Note is written by code. It says how the question was understood, or why the prose is withheld.
	Note string
	// Asks is the sentence above the Choices, such as "Which product do you mean?".
	Asks string
	// Choices are the calls that the asker may have meant, the likeliest first. There are at most [MaxChoices].
	Choices []Choice
	// Unknown lists the names that the answer says it does not know.
	Unknown []string
	// Failure says why the question was not answered in full. Calls may still hold results.
	Failure *Failure
	Usage

	// examples are questions that need no model. They are shown with a Failure.
	examples []tools.Help
}

// Restricted reports whether the answer is for the asker alone.
func (a Answer) Restricted() bool {
	return len(a.Pending) > 0 || slices.ContainsFunc(a.Calls, tools.Call.Private)
}

// Ask answers a question for the caller in ctx.
func (a *Agent) Ask(ctx context.Context, q Question) Answer {
	answer, _ := a.ask(ctx, q, true)
	return answer
}

// AskWithoutModel answers a question at once if that needs no model. It reports whether it has answered.
func (a *Agent) AskWithoutModel(ctx context.Context, q Question) (Answer, bool) {
	return a.ask(ctx, q, false)
}

func (a *Agent) ask(ctx context.Context, q Question, mayWait bool) (Answer, bool) {
	if failure := validate(q.Text); failure != nil {
		return a.withExamples(Answer{Failure: failure}), true
	}

	caller := tools.CallerFrom(ctx)
	caller.Timeout = a.Limits.PerTool
	ctx = tools.WithCaller(ctx, caller)
	q.ID = cmp.Or(q.ID, rand.Text())

	t := &turn{Question: q, agent: a, asker: caller}
	answered, err := t.run(ctx, mayWait)
	if err != nil {
		a.log.Error("cannot read a question", "error", err)
		failure := failuref(Broken, "The tools cannot be reached. The cause is in prodsec's log.")
		return a.withExamples(Answer{Failure: failure}), true
	}
	if !answered {
		return Answer{}, false
	}

	if err := t.remember(ctx); err != nil && ctx.Err() == nil {
		a.log.Error("cannot remember a question", "error", err)
	}
	return a.withExamples(t.answer), true
}

// validate refuses a question that is too long or that holds a secret.
func validate(question string) *Failure {
	if n := utf8.RuneCountInString(question); n > MaxQuestion {
		return failuref(TooLong, "That question has %d characters, and the limit is %d.", n, MaxQuestion)
	}
	if secret.In(question) {
		return &Failure{Cause: Refused, Message: tools.SecretRefused("").Message}
	}
	return nil
}

// withExamples adds the example questions to an answer that has a Failure.
func (a *Agent) withExamples(answer Answer) Answer {
	if answer.Failure != nil {
		answer.examples = a.gate.ExampleQuestions()
	}
	return answer
}
