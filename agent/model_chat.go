package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/ollama/ollama/api"
)

const (
	// contextTokens is fixed, because Ollama reloads the model when it changes.
	contextTokens = 16384
	replyTokens   = 512
	// maxStreamBytes is far more than any reply can fill.
	maxStreamBytes = 8 << 20
)

// errUnusableReply is returned for a reply that a second try may get right.
var errUnusableReply = errors.New("the model's reply is unusable")

// Usage is what has been spent on the model.
type Usage struct {
	ModelCalls int `json:"model_calls"`
	// FailedCalls counts the calls that broke off, timed out or were refused.
	FailedCalls int `json:"failed_calls"`
	// Tokens counts the tokens of prompts, cached or not, and of replies.
	Tokens int `json:"tokens"`
}

// Chat returns the model's next message, and adds its cost to usage.
func (m *Model) Chat(
	ctx context.Context,
	messages []api.Message,
	offered api.Tools,
	usage *Usage,
) (api.Message, error) {
	return m.chat(ctx, m.newRequest(messages, offered, replyTokens), usage)
}

func (m *Model) newRequest(messages []api.Message, offered api.Tools, maxTokens int) *api.ChatRequest {
	return &api.ChatRequest{
		Model:     m.localName(),
		Messages:  messages,
		Tools:     offered,
		Think:     &api.ThinkValue{Value: false},
		KeepAlive: &api.Duration{Duration: m.KeepAlive},
		// If these two are on, Ollama silently drops the question from a chat that is too long.
		Truncate: new(false),
		Shift:    new(false),
		Options: map[string]any{
			"num_ctx":     contextTokens,
			"num_predict": maxTokens,
			"temperature": 0,
			// A model's own penalties would steer it away from the ids and names that it must repeat.
			"presence_penalty":  0,
			"frequency_penalty": 0,
			"repeat_penalty":    1,
		},
	}
}

// chat sends a request to a local model, and records its cost.
func (m *Model) chat(ctx context.Context, request *api.ChatRequest, usage *Usage) (api.Message, error) {
	if err := m.requireLocal(ctx); err != nil {
		return api.Message{}, err
	}

	began := time.Now()
	reply := streamedReply{message: api.Message{Role: "assistant"}}
	err := m.stream(ctx, request, &reply)

	usage.ModelCalls++
	usage.Tokens += reply.tokens
	if m.Observe != nil {
		m.Observe(reply.tokens, time.Since(began), err)
	}
	if err != nil {
		usage.FailedCalls++
		return api.Message{}, err
	}
	return reply.message, nil
}

// stream reads the model's reply into reply. It replaces [api.Client.Chat], which allocates a buffer of 8 MB for
// each call. That costs more than all the rest of a question.
func (m *Model) stream(ctx context.Context, chat *api.ChatRequest, reply *streamedReply) error {
	body, err := json.Marshal(chat)
	if err != nil {
		return err
	}
	address := m.host.JoinPath("api/chat").String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")

	response, err := m.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return reply.read(response)
}

// A streamedReply collects the chunks of one reply.
type streamedReply struct {
	message api.Message
	tokens  int
	// doneReason is empty until the last chunk has come.
	doneReason string
}

// read collects every chunk. It returns an error unless the model finished its reply.
func (r *streamedReply) read(response *http.Response) error {
	lines := json.NewDecoder(io.LimitReader(response.Body, maxStreamBytes))
	for {
		var chunk struct {
			api.ChatResponse
			Error string `json:"error"`
		}
		err := lines.Decode(&chunk)
		if chunk.Error != "" || response.StatusCode != http.StatusOK {
			return api.StatusError{StatusCode: response.StatusCode, Status: response.Status, ErrorMessage: chunk.Error}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		r.add(chunk.ChatResponse)
	}

	if r.doneReason != "stop" {
		return fmt.Errorf("%w: it ended with %q", errUnusableReply, r.doneReason)
	}
	return nil
}

func (r *streamedReply) add(chunk api.ChatResponse) {
	r.message.Content += chunk.Message.Content
	r.message.Thinking += chunk.Message.Thinking
	r.message.ToolCalls = append(r.message.ToolCalls, chunk.Message.ToolCalls...)
	if chunk.Done {
		r.tokens += chunk.PromptEvalCount + chunk.EvalCount
		r.doneReason = cmp.Or(chunk.DoneReason, "stop")
	}
}
