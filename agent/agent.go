// Package agent turns a question into tool calls and a checked answer.
//
// The router (package route) reads the question first. If it is sure, its calls are the answer. If it is not, a local
// model gets the router's best tools, and calls them through an MCP client (loop*.go), or translates the question for
// the router (translate.go). If there is no model, or it adds nothing, the router's choices are offered.
//
// The model can add an answer, but never a worse one. Its arguments must use every value of the question, and no
// other (hold*.go). Its writes are only proposed (draft.go). Its words are shown only about documents, controls and
// attached servers, and never about a product (prose*.go).
//
// Every call is made for the caller in the context.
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

	"prodsec/agent/route"
	"prodsec/rules"
	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
)

const (
	// MaxQuestion is the greatest length of a question, in characters.
	MaxQuestion = 32000
	// maxRouted is the longest question that the router answers, in bytes. Only the model answers a longer one.
	maxRouted = 4000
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
	router   *route.Router
	db       *store.DB
	model    *Model
	log      *slog.Logger
	catalogs sync.Map // from catalogKey to *catalog
	// routedStems are those of the tools that the router knows, which never change.
	routedStems func() stems
}

// New connects an agent to its tools.
func New(ctx context.Context, d Deps) (*Agent, error) {
	c, err := connect(ctx, d.Server)
	if err != nil {
		return nil, fmt.Errorf("connect to the tools: %w", err)
	}
	return &Agent{
		Limits: DefaultLimits,
		client: c,
		gate:   d.Gate,
		router: route.New(d.Gate.Definitions()), // tools that are attached later declare no questions
		db:     d.DB,
		model:  d.Model,
		log:    d.Log,

		routedStems: sync.OnceValue(func() stems { return stemsOfRouted(d.Gate.Definitions()) }),
	}, nil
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
	// Mentioned are the people whose Slack ids are in Text.
	Mentioned []rules.Person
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
	// Prose is the model's own words, as Markdown. They are never about a product's state.
	Prose string
	// Note is written by code. It says how the question was understood, or why the prose is withheld.
	Note string
	// Asks is the sentence above the Choices, such as "Which product do you mean?".
	Asks string
	// Choices are the calls that the asker may have meant, the likeliest first. There are at most three.
	Choices []route.Choice
	// Unknown lists the names that the answer says it does not know.
	Unknown []string
	// Failure says why the question was not answered in full. Calls may still hold results.
	Failure *Failure
	Usage

	// examples are questions that need no model. They are shown with a Failure.
	examples []tools.Help
	// private is set if the answer rests on restricted data that is in none of its calls.
	private bool
}

// Restricted reports whether the answer is for the asker alone.
func (a Answer) Restricted() bool {
	return a.private || len(a.Pending) > 0 || slices.ContainsFunc(a.Calls, tools.Call.Private)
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

	t := &turn{Question: q, agent: a, asker: caller, mayWait: mayWait}
	answered, err := t.run(ctx)
	if err != nil {
		a.log.Error("cannot read a question", "error", err)
		failure := failuref(Broken, "The tools cannot be reached. The cause is in prodsec's log.")
		return a.withExamples(Answer{Failure: failure}), true
	}
	if !answered {
		return Answer{}, false
	}

	t.remember(ctx)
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
