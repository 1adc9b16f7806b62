package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/ollama/ollama/api"
)

// maxStream is far more than any reply can fill.
const maxStream = 8 << 20

// stream is [api.Client.Chat] without the 8 MB buffer which that allocates for
// each call, and which costs more than all the rest of a question.
func (m *Model) stream(ctx context.Context, chat *api.ChatRequest, take func(api.ChatResponse)) error {
	body, err := json.Marshal(chat)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.host.JoinPath("api/chat").String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := m.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for lines := json.NewDecoder(io.LimitReader(response.Body, maxStream)); ; {
		var chunk struct {
			api.ChatResponse
			Error string `json:"error"`
		}
		switch err := lines.Decode(&chunk); {
		case chunk.Error != "" || response.StatusCode != http.StatusOK:
			return api.StatusError{StatusCode: response.StatusCode, Status: response.Status, ErrorMessage: chunk.Error}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		take(chunk.ChatResponse)
	}
}
