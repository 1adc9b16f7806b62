// Package agent turns a question into tool calls and a checked answer.
//
// It plans, executes and verifies. A planner, driven by the cues that the tools
// declare, takes a question if it understands every word. Otherwise a local model
// is given the planner's best guess, calls what more it needs, and has its prose
// held against the results. A write that the model asks for is only proposed.
// Tools are reached through an MCP client, for the caller in the context, and
// doors draw every verdict from their results.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	// MaxQuestion is the greatest length of a question, in characters.
	MaxQuestion = 32000
	// maxPlanned is that of one which the planner reads, in bytes. A longer one is the model's alone.
	maxPlanned = 4000
)

// Limits bound the work for one question.
type Limits struct {
	Rounds, Calls int
	// PerTool, PerModelCall and Total are deadlines. Total includes waiting for the model.
	PerTool, PerModelCall, Total time.Duration
}

// DefaultLimits are the limits of a new agent.
var DefaultLimits = Limits{Rounds: 10, Calls: 20, PerTool: 30 * time.Second, PerModelCall: 120 * time.Second, Total: 300 * time.Second}

// Deps are what an [Agent] is made from.
type Deps struct {
	// Server is in this process, in front of Gate.
	Server *server.MCPServer
	Gate   *tools.Gate
	// DB keeps conversations.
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
	catalogs sync.Map // audience to *catalog
}

// New connects an agent to its tools.
func New(ctx context.Context, d Deps) (*Agent, error) {
	c, err := client.NewInProcessClient(d.Server)
	if err == nil {
		err = c.Start(ctx)
	}
	if err == nil {
		_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "prodsec-agent", Version: "1"}}})
	}
	if err != nil {
		return nil, fmt.Errorf("connect to the tools: %w", err)
	}
	return &Agent{Limits: DefaultLimits, client: c, gate: d.Gate, db: d.DB, model: d.Model, log: d.Log}, nil
}

// Close disconnects from the tools.
func (a *Agent) Close() error { return a.client.Close() }

// A Question is something to answer.
type Question struct {
	Text string
	// Conversation, if set, is where follow-ups look for what came before. ID, if
	// set, keeps a question that is asked twice from being remembered twice.
	Conversation, ID string
	// Thinking, if set, is called before the model is. Called, if set, sees each call as it returns.
	Thinking func()
	Called   func(tools.Call)
}

// An Answer is everything that came of one question.
type Answer struct {
	Calls []tools.Call
	// Pending are the writes that wait for the asker to confirm them.
	Pending []store.Proposal
	// Prose is the model's own words, as Markdown, if it had any that passed the check.
	Prose string
	// Note is ours: how the question was understood, or why the prose is withheld.
	Note  string
	Doubt *Doubt
	// Trouble says why the question was not answered in full. Calls may still hold results.
	Trouble *Trouble
	Usage

	// examples are questions that need no model, to show with a Trouble.
	examples []tools.Help
}

// Restricted reports whether the answer is for the asker alone.
func (a Answer) Restricted() bool {
	return len(a.Pending) > 0 || slices.ContainsFunc(a.Calls, func(c tools.Call) bool { return c.Private() })
}

// Ask answers a question for the caller in ctx.
func (a *Agent) Ask(ctx context.Context, q Question) Answer {
	answer, _ := a.answer(ctx, q, true)
	return answer
}

// AskPlainly answers at once if that takes no model, and reports whether it has.
func (a *Agent) AskPlainly(ctx context.Context, q Question) (Answer, bool) {
	return a.answer(ctx, q, false)
}

func (a *Agent) answer(ctx context.Context, q Question, mayWait bool) (Answer, bool) {
	caller := tools.CallerFrom(ctx)
	caller.Timeout = a.Limits.PerTool
	answer, answered := a.ask(tools.WithCaller(ctx, caller), q, mayWait)
	if answer.Trouble != nil {
		answer.examples = a.gate.ExampleQuestions()
	}
	return answer, answered
}

func (a *Agent) ask(ctx context.Context, q Question, mayWait bool) (_ Answer, answered bool) {
	if n := utf8.RuneCountInString(q.Text); n > MaxQuestion {
		return Answer{Trouble: troublef(TooLong, "That question has %d characters, and the limit is %d.", n, MaxQuestion)}, true
	}
	if secret.In(q.Text) {
		return Answer{Trouble: troublef(Refused, "%s", tools.SecretRefused("").Message)}, true
	}
	q.ID = cmp.Or(q.ID, rand.Text())
	t := &turn{Question: q, agent: a, asker: tools.CallerFrom(ctx)}
	switch answered, err := t.take(ctx, mayWait); {
	case err != nil:
		a.log.Error("cannot read a question", "error", err)
		return Answer{Trouble: troublef(Broken, "The tools cannot be reached. The cause is in prodsec's log.")}, true
	case !answered:
		return Answer{}, false
	}
	if err := t.remember(ctx); err != nil && ctx.Err() == nil {
		a.log.Error("cannot remember a question", "error", err)
	}
	return t.answer, true
}

// A turn is the work on one question.
type turn struct {
	Question
	agent    *Agent
	asker    tools.Caller
	catalog  *catalog
	sentence sentence
	earlier  []store.Turn
	memory   store.Turn
	answer   Answer
}

// take answers the question, unless that needs the model and it may not wait.
func (t *turn) take(ctx context.Context, mayWait bool) (answered bool, err error) {
	var task documentTask
	if t.catalog, err = t.agent.discover(ctx); err == nil {
		err = t.loadEarlier(ctx)
	}
	if err == nil {
		task, err = t.findDocuments(ctx)
	}
	switch named := len(task.names) > 0; {
	case err != nil, named && task.needsModel() && t.agent.model != nil && !mayWait:
		return false, err
	case named && t.workOn(ctx, task):
		return true, nil
	}
	p, err := t.planText(ctx, t.Text)
	if task.rest.intent == writing {
		p = task.rest
	}
	switch {
	case err != nil:
		return false, err
	case p.whole:
		t.carryOut(ctx, p, false)
	case p.intent == approving:
		t.declineApproval(p)
	case t.search(ctx, p):
	case t.agent.model == nil:
		t.doBest(ctx, p, troublef(ModelOff, "The model is turned off, so I can answer only plain questions."))
	case !mayWait:
		return false, nil
	default:
		t.askModel(ctx, p)
	}
	return true, nil
}

func (t *turn) planText(ctx context.Context, text string) (p plan, err error) {
	if len(text) > maxPlanned {
		t.sentence = split(text)
		return p, nil
	}
	if p, ok, err := t.planByPatterns(ctx, text); ok || err != nil {
		return p, err
	}
	if t.sentence, err = t.read(ctx, text); err != nil {
		return p, err
	}
	return t.plan(t.sentence), nil
}

// askModel starts the model off with what the planner is fairly sure is wanted.
func (t *turn) askModel(ctx context.Context, p plan) {
	if t.Thinking != nil {
		t.Thinking()
	}
	t.lookAhead(ctx, p)
	planned := len(t.answer.Calls)
	trouble := t.converse(ctx, p)
	switch {
	case trouble != nil && len(t.answer.Calls) == planned, trouble != nil && !t.hasResult():
		t.doBest(ctx, p, trouble)
	case trouble != nil:
		t.answer.Trouble = trouble
	case p.speaksOfChange() && len(t.answer.Pending) == 0:
		t.note("Nothing has been changed.")
	case p.sound && len(t.answer.Calls) == planned && t.answer.Prose == "" && len(t.answer.Pending) == 0:
		t.carryOut(ctx, p, true) // the planner's guess is all that there is, so say what it was
	}
}

func (t *turn) hasResult() bool {
	return slices.ContainsFunc(t.answer.Calls, func(c tools.Call) bool { return c.Refusal == nil })
}

func (t *turn) keep(call tools.Call) {
	t.answer.Calls = append(t.answer.Calls, call)
	if t.Called != nil {
		t.Called(call)
	}
}

func (t *turn) hasCalled(r card.Request) bool {
	return slices.ContainsFunc(t.answer.Calls, func(made tools.Call) bool { return made.Equal(r) })
}

// mentions reports whether the question has these words, in any letter case.
func (t *turn) mentions(words string) bool {
	return strings.Contains(strings.ToLower(t.Text), strings.ToLower(words))
}

func (t *turn) note(sentences ...string) {
	t.answer.Note = strings.TrimSpace(t.answer.Note + " " + strings.Join(sentences, " "))
}
