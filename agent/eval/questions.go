package eval

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/spell"
)

// Kind says what a question calls for.
type Kind string

// The kinds of question.
const (
	Read  Kind = "read"
	Write Kind = "write"
	None  Kind = "none"
)

// A Question is one line of a file, with what would answer it.
type Question struct {
	Ask  string `json:"ask"`
	Kind Kind   `json:"kind"`
	Step
	// Then holds the further results that a multi-step question needs.
	Then []Step `json:"then"`
}

// A Step is one expected result. It may come from any of Tools.
type Step struct {
	Tools []string `json:"tools"`
	// About is a product's id, or empty for the portfolio.
	About string `json:"about"`
}

const maxLine = 64 << 10

// ReadQuestions reads JSON Lines. tools are the names that a line may expect.
func ReadQuestions(r io.Reader, tools []string) ([]Question, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator)))
	lines.Buffer(nil, maxLine)

	var all []Question
	number := 1
	for ; lines.Scan(); number++ {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		q, err := parseQuestion(lines.Bytes(), tools)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		all = append(all, q)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("line %d: %w", number, err)
	}
	if len(all) == 0 {
		return nil, errors.New("there is no question in it")
	}
	return all, nil
}

func parseQuestion(line []byte, tools []string) (Question, error) {
	var q Question
	if err := json.Unmarshal(line, &q); err != nil {
		return Question{}, err
	}
	if err := q.validate(tools); err != nil {
		return Question{}, err
	}
	return q, nil
}

func (q Question) validate(tools []string) error {
	if strings.TrimSpace(q.Ask) == "" || !slices.Contains([]Kind{Read, Write, None}, q.Kind) {
		return errors.New(`it needs an "ask", and a "kind" of read, write or none`)
	}
	for _, step := range q.steps() {
		if q.Kind != None && len(step.Tools) == 0 {
			return errors.New(`a read or a write needs the "tools" that would answer it`)
		}
		for _, name := range step.Tools {
			if !slices.Contains(tools, name) {
				return fmt.Errorf("there is no tool %q; %s", name, spell.Hint(name, tools))
			}
		}
	}
	return nil
}

func (q Question) steps() []Step { return append([]Step{q.Step}, q.Then...) }
