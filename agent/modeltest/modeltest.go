// Package modeltest is a loopback Ollama whose model follows a script.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/ollama/ollama/api"

	"prodsec/tools/nettest"
)

// A Step is how the model answers one chat request.
type Step func(http.ResponseWriter, *http.Request)

// A Server plays its steps in order, one for each chat request.
type Server struct {
	// URL is the value for OLLAMA_HOST.
	URL string

	mu       sync.Mutex
	steps    []Step
	requests []api.ChatRequest
	shown    api.ShowResponse
}

// New starts a server that lasts until the test ends. A request beyond the script fails the test.
func New(tb testing.TB, steps ...Step) *Server {
	tb.Helper()
	s := &Server{steps: steps}

	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		send(w, s.shown)
	})
	mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client is gone: some tests kill it while it sends
		}
		step, err := s.nextStep(body)
		if err != nil {
			tb.Errorf("scripted model: %v", err)
			step = Fails(http.StatusBadRequest, err.Error())
		}
		step(w, r)
	})
	s.URL = nettest.NewServer(tb, mux).URL
	return s
}

// nextStep records a chat request, and returns the step that answers it.
func (s *Server) nextStep(body []byte) (Step, error) {
	var request api.ChatRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.requests) > len(s.steps) {
		return nil, fmt.Errorf("request %d has no step", len(s.requests))
	}
	return s.steps[len(s.requests)-1], nil
}

// Then adds steps to the script.
func (s *Server) Then(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Restart replaces the script, and forgets the requests so far.
func (s *Server) Restart(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = steps
	s.requests = nil
}

// CanCallTools makes the model report the "tools" capability.
func (s *Server) CanCallTools() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown.Capabilities = append(s.shown.Capabilities, "tools")
}

// PointTo makes the model report that it runs on a remote host.
func (s *Server) PointTo(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown.RemoteHost = host
}

// Requests returns the chat requests so far.
func (s *Server) Requests() []api.ChatRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// send writes one line. It ignores errors, because some tests disconnect on purpose.
func send(w http.ResponseWriter, value any) { _ = json.NewEncoder(w).Encode(value) }

// Streams sends each message as a chunk, and then an empty last one with the
// given reason. With no reason, the stream just stops.
func Streams(doneReason string, chunks ...api.Message) Step {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, chunk := range chunks {
			send(w, api.ChatResponse{Message: chunk})
		}
		if doneReason != "" {
			send(w, api.ChatResponse{Done: true, DoneReason: doneReason})
		}
	}
}

// Says answers in words.
func Says(text string) Step { return Streams("stop", api.Message{Content: text}) }

// Calls asks for tools. Its arguments are pairs of a tool's name and JSON.
func Calls(pairs ...string) Step {
	var chunks []api.Message
	for pair := range slices.Chunk(pairs, 2) {
		name, arguments := pair[0], pair[1]
		call := api.ToolCall{
			ID:       fmt.Sprintf("call_%d", len(chunks)),
			Function: api.ToolCallFunction{Name: name},
		}
		if err := json.Unmarshal([]byte(arguments), &call.Function.Arguments); err != nil {
			panic(err)
		}
		chunks = append(chunks, api.Message{ToolCalls: []api.ToolCall{call}})
	}
	return Streams("stop", chunks...)
}

// Fails answers with an HTTP error.
func Fails(status int, message string) Step {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		send(w, map[string]string{"error": message})
	}
}

// After delays step until release is closed. If release is nil, it waits until the client disconnects.
func After(release <-chan struct{}, step Step) Step {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			step(w, r)
		case <-r.Context().Done():
		}
	}
}
