package bot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

const maxReplySize = 32 << 20

// A rawClient makes the two kinds of request that the library gets wrong. It returns the library's error types.
type rawClient struct {
	http   *http.Client
	apiURL string
	token  string
}

// respond posts to a response URL.
func (c rawClient) respond(ctx context.Context, responseURL string, w webhook) error {
	body, err := json.Marshal(w)
	if err != nil {
		return fmt.Errorf("encode message: %w", err)
	}
	_, err = c.post(ctx, responseURL, bytes.NewReader(body), http.Header{"Content-Type": {"application/json"}})
	return err
}

// call calls a Web API method, and decodes its reply into a type of the caller's own.
func (c rawClient) call(ctx context.Context, method string, arguments url.Values, into any) error {
	header := http.Header{
		"Content-Type":  {"application/x-www-form-urlencoded"},
		"Authorization": {"Bearer " + c.token},
	}
	body, err := c.post(ctx, c.apiURL+method, strings.NewReader(arguments.Encode()), header)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("decode the reply of %s: %w", method, err)
	}
	return nil
}

func (c rawClient) post(ctx context.Context, target string, body io.Reader, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, body)
	if err != nil {
		return nil, err
	}
	request.Header = header

	response, err := c.http.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the outer error names the URL, and anyone who has a response URL can post
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response)
	}

	content, err := io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	if err != nil {
		return nil, fmt.Errorf("read Slack's reply: %w", err)
	}
	var status slack.SlackResponse
	isJSON := json.Unmarshal(content, &status) == nil // a response URL may reply in plain text
	if isJSON && status.Error != "" {
		return nil, status.Err()
	}
	return content, nil
}

func statusError(response *http.Response) error {
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err != nil || response.StatusCode != http.StatusTooManyRequests {
		return slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	return &slack.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
}
