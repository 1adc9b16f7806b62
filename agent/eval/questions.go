package eval

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/spell"
	"prodsec/tools/card"
)

// Kind says what a question calls for.
type Kind string

// The kinds of question.
const (
	Read  Kind = "read"
	Write Kind = "write"
	// None calls for no data: small talk, or something that no tool can answer.
	None Kind = "none"
	// Unknown names a product, a person or a version that does not exist.
	Unknown Kind = "unknown"
)

// Kinds lists the kinds in the order of a report.
var Kinds = []Kind{Read, Write, None, Unknown}

// A Question is one line of a file, with what would answer it.
type Question struct {
	// After holds the earlier questions of the thread, oldest first.
	After []string `json:"after"`
	Ask   string   `json:"ask"`
	Kind  Kind     `json:"kind"`
	Step
	// Then holds the further results that a multi-step question needs.
	Then []Step `json:"then"`
}

// A Step is one expected result. It may come from any of Tools.
type Step struct {
	Tools []string `json:"tools"`
	// About is a product's id, or empty for the portfolio.
	About string `json:"about"`
	// Arguments are the other arguments of the first tool. A date may be relative, as in "today+14".
	Arguments map[string]json.RawMessage `json:"arguments"`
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
	if strings.TrimSpace(q.Ask) == "" || !slices.Contains(Kinds, q.Kind) {
		return errors.New(`it needs an "ask", and a "kind" of read, write, none or unknown`)
	}
	for _, step := range q.steps() {
		if len(step.Tools) == 0 {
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

// steps returns nothing for a question that calls for no data.
func (q Question) steps() []Step {
	if q.Kind == None || q.Kind == Unknown {
		return nil
	}
	return append([]Step{q.Step}, q.Then...)
}

// givesArguments reports whether any step has the key "arguments". Files from before that key have none.
func (q Question) givesArguments() bool {
	return q.Arguments != nil || slices.ContainsFunc(q.Then, func(step Step) bool { return step.Arguments != nil })
}

var relativeDate = lazyregexp.New(`^today([+-]\d{1,4})?$`)

// request returns the call of the step's first tool, without its product. Relative dates count from today.
func (s Step) request(today time.Time) card.Request {
	request := card.NewRequest(s.Tools[0], struct{}{})
	for name, value := range s.Arguments {
		request = request.With(name, value)
	}
	for name, text := range request.Strings() {
		if match := relativeDate.FindStringSubmatch(text); match != nil {
			days, _ := strconv.Atoi(match[1]) // a plain "today" gives 0
			request = request.With(name, today.AddDate(0, 0, days).Format(time.DateOnly))
		}
	}
	return request
}
