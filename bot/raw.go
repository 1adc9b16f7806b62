package bot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// A rawClient makes the two kinds of request that the library gets wrong, and fails with the library's errors.
type rawClient struct {
	http          *http.Client
	apiURL, token string
}

// respond posts to a response URL.
func (c rawClient) respond(ctx context.Context, responseURL string, w webhook) error {
	body, err := json.Marshal(w)
	if err != nil {
		return err
	}
	_, err = c.post(ctx, responseURL, bytes.NewReader(body), http.Header{"Content-Type": {"application/json"}})
	return err
}

// call decodes the reply of a Web API method into a type of the caller's own.
func (c rawClient) call(ctx context.Context, method string, arguments url.Values, into any) error {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Authorization": {"Bearer " + c.token}}
	reply, err := c.post(ctx, c.apiURL+method, strings.NewReader(arguments.Encode()), header)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply, into)
}

func (c rawClient) post(ctx context.Context, address string, body io.Reader, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := c.http.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the outer error names the URL, and a response URL lets anyone post
	}
	defer response.Body.Close()
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && response.StatusCode == http.StatusTooManyRequests {
		return nil, &slack.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	if response.StatusCode != http.StatusOK {
		return nil, slack.StatusCodeError{Code: response.StatusCode, Status: response.Status}
	}
	reply, err := io.ReadAll(io.LimitReader(response.Body, 32<<20))
	var status slack.SlackResponse
	if json.Unmarshal(reply, &status) == nil && status.Error != "" {
		return nil, status.Err()
	}
	return reply, err
}
