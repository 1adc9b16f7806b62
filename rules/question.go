package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules/lazyregexp"
)

// An Answer is yes, no, one of a question's choices, or a number. The empty one is unknown.
// In JSON it is true, false, a text, a number or null.
type Answer string

// The answers to a yes/no question.
const (
	Yes Answer = "yes"
	No  Answer = "no"
)

// YesNo returns Yes for true, and No for false.
func YesNo(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

func numberAnswer(n float64) Answer { return Answer(strconv.FormatFloat(n, 'f', -1, 64)) }

// number returns the answer as a number, if it is a finite one in the form that numberAnswer writes.
func (a Answer) number() (float64, bool) {
	n, err := strconv.ParseFloat(string(a), 64)
	if err != nil {
		return 0, false
	}
	isFinite := !math.IsInf(n, 0) && !math.IsNaN(n)
	return n, isFinite && numberAnswer(n) == a
}

// MarshalJSON implements [json.Marshaler].
func (a Answer) MarshalJSON() ([]byte, error) {
	switch a {
	case Yes:
		return []byte("true"), nil
	case No:
		return []byte("false"), nil
	case "":
		return []byte("null"), nil
	}
	if _, isNumber := a.number(); isNumber {
		return []byte(a), nil
	}
	return json.Marshal(string(a))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Answer) UnmarshalJSON(value []byte) error {
	switch value[0] {
	case 't', 'f':
		*a = YesNo(value[0] == 't')
	case 'n':
		*a = ""
	case '"':
		return json.Unmarshal(value, (*string)(a))
	default:
		var n float64
		if err := json.Unmarshal(value, &n); err != nil {
			return err
		}
		*a = numberAnswer(n)
	}
	return nil
}

// Answers holds the known answers by field. A field that is absent is unknown.
type Answers map[string]Answer

// QuestionType is the kind of answer that a question takes.
type QuestionType string

// The types of question.
const (
	YesOrNo QuestionType = "yes_no"
	Choice  QuestionType = "choice"
	Number  QuestionType = "number"
)

// A Question is something that a team is asked about its product.
type Question struct {
	Field   string       `json:"field"`
	Text    string       `json:"text"`
	Type    QuestionType `json:"type"`
	Choices []string     `json:"choices,omitempty"`
}

var builtInQuestions = []Question{
	{"has_web_interface", "Does it have a web interface?", YesOrNo, nil},
	{"has_rest_api", "Does it have a REST API?", YesOrNo, nil},
	{"has_mobile_app", "Does it have a mobile app?", YesOrNo, nil},
	{"has_embedded_firmware", "Does it have embedded firmware?", YesOrNo, nil},
	{"has_third_party_components", "Does it use third-party components?", YesOrNo, nil},
	{"has_ai_ml", "Does it use AI or machine learning?", YesOrNo, nil},
	{"has_internet_connectivity", "Does it connect to the internet?", YesOrNo, nil},
}

// BuiltInQuestions returns the questions that every policy has.
func BuiltInQuestions() []Question { return slices.Clone(builtInQuestions) }

// plainNumber has no separators, since 1,500 is two different numbers in two countries.
var plainNumber = lazyregexp.New(`^-?\d{1,15}(\.\d{1,15})?$`)

// Parse reads an answer that a person wrote. The error completes the sentence "it must be ...".
func (q Question) Parse(text string) (Answer, error) {
	text = strings.TrimSpace(text)
	switch q.Type {
	case Choice:
		return parseChoice(q.Choices, text)
	case Number:
		return parseNumber(text)
	default:
		return parseYesNo(text)
	}
}

func parseChoice(choices []string, text string) (Answer, error) {
	i := indexOfChoice(choices, text)
	if i < 0 {
		return "", fmt.Errorf("one of %s", strings.Join(choices, ", "))
	}
	return Answer(choices[i]), nil
}

var choiceSeparators = strings.NewReplacer("_", " ", "-", " ")

// indexOfChoice ignores letter case, and treats underscores and hyphens as spaces.
func indexOfChoice(choices []string, text string) int {
	want := Fold(choiceSeparators.Replace(text))
	return slices.IndexFunc(choices, func(choice string) bool { return Fold(choiceSeparators.Replace(choice)) == want })
}

func parseNumber(text string) (Answer, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || !plainNumber.MatchString(text) {
		return "", errors.New("a number, written as in 1500 or 2.5")
	}
	return numberAnswer(n), nil
}

func parseYesNo(text string) (Answer, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes":
		return Yes, nil
	case "0", "false", "no":
		return No, nil
	}
	return "", errors.New("yes or no (or 1 or 0, true or false)")
}

// accepts is false for an answer that was given when the question had other choices, or another type.
func (q Question) accepts(a Answer) bool {
	switch q.Type {
	case Choice:
		return slices.Contains(q.Choices, string(a))
	case Number:
		_, ok := a.number()
		return ok
	default:
		return a == Yes || a == No
	}
}
