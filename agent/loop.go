package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"prodsec/rules/lazyregexp"
	"prodsec/tools"
)

const (
	// resultBudget, in bytes, keeps the results of one question inside the context, at about three bytes a token.
	resultBudget = 28000
	// maxEmptyRounds is how many rounds in a row may bring no new result.
	maxEmptyRounds = 3
)

// A loop is the exchange with the model over one question. In each round, the model calls tools or answers.
type loop struct {
	*turn
	catalog  *catalog
	offered  []entry
	messages []api.Message
	// made are all calls whose outcomes the model has been given, and held are the reads among them that wait to be
	// shown until they are a whole answer.
	made, held []tools.Call
	// shown counts the held reads that have been added to the answer.
	shown int
	// hasPlannedCalls is set if the answer began with the router's calls.
	hasPlannedCalls bool

	toolCalls   int
	resultBytes int
	// emptyRounds counts the latest rounds whose calls brought no new result.
	emptyRounds int
	// mustAnswer withholds the tools, so that the model answers with what it has.
	mustAnswer bool
	// An unusable reply gets one more try. So does a call that breaks the rule, and prose that fails the check.
	retriedReply, retriedCall, retriedProse bool
}

// converse lets the model call tools, after those that the answer has already. It returns the model's failure, if any.
func (t *turn) converse(ctx context.Context) (*Failure, error) {
	c, err := t.agent.discover(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the tools: %w", err)
	}
	l := &loop{
		turn:        t,
		catalog:     c,
		resultBytes: max(0, len(t.Text)-maxRouted), // a long question leaves less room
	}
	l.begin()
	l.addPlanned(t.answer.Calls)

	failure := t.withModel(ctx, l.runRounds)
	l.showHeld()
	return failure, nil
}

// begin picks the tools and writes the first messages, by the plan.
func (l *loop) begin() {
	l.offered = l.offer(l.catalog)
	l.messages = []api.Message{{Role: "system", Content: SystemPrompt}, {Role: "user", Content: l.userPrompt()}}
}

// withModel waits for the model and runs fn, within the question's time.
func (t *turn) withModel(ctx context.Context, fn func(context.Context) error) *Failure {
	ctx, cancel := context.WithTimeout(ctx, t.agent.Limits.Total)
	defer cancel()

	release, err := t.agent.model.acquire(ctx)
	if err != nil {
		return t.agent.reportModelError(err)
	}
	defer release()

	if err := fn(ctx); err != nil {
		return t.agent.reportModelError(err)
	}
	return nil
}

// reportModelError logs a failure of the model, and words it for the asker.
func (a *Agent) reportModelError(err error) *Failure {
	failure := a.model.explain(err)
	if status, ok := errors.AsType[api.StatusError](err); ok {
		// Ollama's text may quote the model, and so the question. It stays out of our log.
		err = fmt.Errorf("an error from Ollama, with status %d; its own log has the text", status.StatusCode)
	}
	a.log.Warn("the model did not answer", "cause", failure.Cause, "error", err)
	return failure
}

func (l *loop) addMessage(role, content string) {
	l.messages = append(l.messages, api.Message{Role: role, Content: content})
}

// addPlanned tells the model of the router's calls as if it had made them.
func (l *loop) addPlanned(calls []tools.Call) {
	l.made = slices.Clone(calls)
	l.hasPlannedCalls = len(calls) > 0
	for i, call := range calls {
		asked := api.ToolCall{ID: fmt.Sprint("planned_", i), Function: api.ToolCallFunction{Name: call.Tool}}
		_ = json.Unmarshal(call.Arguments, &asked.Function.Arguments) // the router encoded them
		l.messages = append(l.messages, api.Message{Role: "assistant", ToolCalls: []api.ToolCall{asked}})
		l.addResult(asked, OutcomeText(call))
	}
}

func (l *loop) runRounds(ctx context.Context) error {
	rounds := l.agent.Limits.Rounds
	for round := 1; round <= rounds; round++ {
		done, err := l.runRound(ctx, round == rounds)
		if err != nil {
			return err
		}
		if done {
			return nil
		}
	}
	return errUnusableReply
}

// runRound gets one reply from the model and acts on it. It reports whether the exchange is over.
func (l *loop) runRound(ctx context.Context, last bool) (done bool, err error) {
	if last || l.toolCalls >= l.agent.Limits.Calls || l.resultBytes >= resultBudget {
		l.mustAnswer = true
	}

	reply, err := l.nextReply(ctx)
	if err != nil {
		canRetry := !l.retriedReply && l.agent.model.explain(err).Cause == Failed
		if !canRetry {
			return false, err
		}
		// The same prompt would fail in the same way, so the retry adds a message.
		l.retriedReply = true
		l.addMessage("user", "That reply could not be read. Call one of the tools properly, or answer in plain words.")
		return false, nil
	}
	if len(reply.ToolCalls) == 0 {
		return l.takeProse(ctx, reply.Content, last), nil
	}
	if english, ok := l.translationIn(reply); ok {
		return l.takeTranslation(ctx, english)
	}

	return l.runCalls(ctx, reply) || l.emptyRounds >= maxEmptyRounds, nil
}

var (
	// thinking matches a model's reasoning, and other markup that is not part of its answer.
	thinking = lazyregexp.New(`(?s)^.*</think>|<think>.*$|</?tool_response>`)
	// callAsText matches a tool call, or other JSON, that the model wrote in place of words.
	callAsText = lazyregexp.New(`</?tool_call>|<function[= ]|\{\s*"\w+"\s*:`)
)

func withoutThinking(content string) string {
	return strings.TrimSpace(thinking.ReplaceAllString(content, ""))
}

// nextReply returns the model's next message, which has tool calls or else an answer in words.
func (l *loop) nextReply(ctx context.Context) (api.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, l.agent.Limits.PerModelCall)
	defer cancel()

	offered := tools.Convert(l.offered, func(e entry) api.Tool { return e.brief })
	if l.asksForTranslation() && l.toolCalls == 0 {
		// A translation needs no more tools, and those after it would not be in Ollama's cache.
		offered = offered[:slices.IndexFunc(l.offered, isTranslator)+1]
	}
	if l.mustAnswer {
		offered = nil
	}
	reply, err := l.agent.model.Chat(ctx, l.messages, offered, &l.answer.Usage)
	if err != nil {
		return api.Message{}, err
	}

	reply.Content = withoutThinking(reply.Content)
	var untagged api.ToolCallFunction
	if err := json.Unmarshal([]byte(reply.Content), &untagged); err == nil && untagged.Name == translateTool {
		reply.ToolCalls = append(reply.ToolCalls, api.ToolCall{Function: untagged})
	}
	hasCalls := len(reply.ToolCalls) > 0
	if hasCalls && l.mustAnswer {
		return api.Message{}, fmt.Errorf("%w: it calls a tool when none is offered", errUnusableReply)
	}
	if !hasCalls && (reply.Content == "" || callAsText.MatchString(reply.Content)) {
		return api.Message{}, fmt.Errorf("%w: it is empty, or JSON in place of words", errUnusableReply)
	}
	return reply, nil
}

// takeProse keeps words that may be shown and that pass the check. If they fail it, it asks once more.
// It reports whether the exchange is over.
func (l *loop) takeProse(ctx context.Context, prose string, last bool) (done bool) {
	l.showHeld()
	if !l.mayShowProse() {
		return true
	}
	fault := l.checkProse(ctx, prose)
	if fault == "" {
		l.answer.Prose = prose
		return true
	}
	if l.retriedProse || last {
		l.note(proseWithheld)
		return true
	}

	l.retriedProse = true
	l.addMessage("assistant", prose)
	reason := escapeControlTokens(fault)
	l.addMessage("user", "That cannot be shown, because "+reason+". Say only what the tool results say.")
	return false
}
