package slacktest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// readArgs returns a call's arguments in the same shape, whether they came as
// JSON, as a form or in the query.
func readArgs(r *http.Request) (object, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler) // the sender has died, so the call was never made
	}

	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		r.Body = io.NopCloser(bytes.NewReader(body))
		return readForm(r)
	}
	if text := string(body); text == "" || text == "null" {
		return object{}, nil
	}
	return decode(body)
}

func readForm(r *http.Request) (object, error) {
	if err := r.ParseForm(); err != nil {
		return nil, err
	}

	args := object{}
	for key, values := range r.Form {
		if len(values) > 1 {
			return nil, fmt.Errorf("argument %s is given %d times", key, len(values))
		}

		value := values[0]
		switch key {
		case "blocks", "attachments", "metadata", "view", "files":
			var nested any
			if err := json.Unmarshal([]byte(value), &nested); err != nil {
				return nil, fmt.Errorf("argument %s: %w", key, err)
			}
			args[key] = nested
		case "unfurl_links", "unfurl_media", "inclusive", "include_all_metadata", "include_num_members":
			args[key] = value == "true" || value == "1"
		default:
			args[key] = value
		}
	}
	return args, nil
}
