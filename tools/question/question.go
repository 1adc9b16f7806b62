// Package question finds the values in a question: products, versions, people, services, types of evidence, states,
// answers, dates and negation. It does no I/O.
//
// [Reader.Read] finds the values. A tool then takes those that it can use, with [Question.Take] and the like.
// If one is left over, the tool cannot answer the question.
package question

import (
	"slices"
	"strings"
)

// A Kind says what a value is.
type Kind string

// The kinds of value.
const (
	Product       Kind = "product"
	Version       Kind = "version"
	Person        Kind = "person"
	Service       Kind = "service"
	Evidence      Kind = "evidence"
	Answer        Kind = "answer"
	Type          Kind = "type"
	Environment   Kind = "environment"
	Label         Kind = "label"
	State         Kind = "state"
	Date          Kind = "date"
	Number        Kind = "number"
	Framework     Kind = "framework"
	Family        Kind = "family"
	Team          Kind = "team"
	Control       Kind = "control"
	Vulnerability Kind = "vulnerability"
	Finding       Kind = "finding"
	Severity      Kind = "severity"
	Document      Kind = "document"
	URL           Kind = "url"
	Channel       Kind = "channel"
	// Topic is the words that a tool took with [Question.TakeTopic].
	Topic Kind = "topic"
	// Negation is a word such as "not" that belongs to no other value.
	Negation Kind = "negation"
	// Or stands between two values of different kinds.
	Or Kind = "or"

	// An idiom, such as "I need", only keeps its words from being read as a value.
	idiom Kind = "idiom"
)

// The names of values that stand for no one thing.
const (
	// Me is the person who asks, and Nobody is no owner at all.
	Me     = "me"
	Nobody = "none"
	// Any is some service, or some type of evidence.
	Any = "any"
	// Previous is the version before the current one.
	Previous = "previous"
)

// A Value is something that a question names. It is stored with a conversation, so its JSON must not change.
type Value struct {
	Kind Kind `json:"kind"`
	// Name is what to pass to a tool, such as a product's id or a question's field. It is empty if there are Options.
	Name string `json:"name,omitempty"`
	// Title is what to call the value in a sentence.
	Title   string `json:"title,omitempty"`
	Negated bool   `json:"negated,omitempty"`
	// Detail is a product's current version, a person's address or Slack id, the answer to a question, or
	// the key of a label's name.
	Detail string `json:"detail,omitempty"`
	// First and Last are the days that a date covers, as YYYY-MM-DD. "before June" has no first day.
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
	// Options are the values that the words could mean, if there are several.
	Options []Value `json:"options,omitempty"`
	// OnlyReviews is set for a person who is an assignee, and owns nothing.
	OnlyReviews bool `json:"only_reviews,omitempty"`
	// Guessed is set if the words are only part of a name, or have a typo.
	Guessed bool `json:"-"`
	// The value is the question's words from From up to To. Typed is how they were written.
	From  int    `json:"from"`
	To    int    `json:"to"`
	Typed string `json:"-"`

	isAlternative bool // it follows "or", and a value of its kind
	taken         bool
}

// A Question is a text with its values.
type Question struct {
	Text string
	// Today is the day of the question, as YYYY-MM-DD.
	Today  string
	Words  []Word
	Values []Value
	// Maybe are ordinary words, such as "portal", that are also in a product's name. See [Question.With].
	Maybe []Value

	// expected reports whether a word is a usual one in questions for the tool that is taking the values.
	expected   func(word string) bool
	topicTaken bool
	// isAboutList is what [asksForList] says of the words, while their values are being found.
	isAboutList bool
}

// For returns a copy of q, for one tool to take values from. expected knows the usual words of that tool's questions.
func (q Question) For(expected func(word string) bool) *Question {
	q.Values = slices.Clone(q.Values)
	q.expected = expected
	return &q
}

// With returns q with a value, in place of any other that has some of the same words.
func (q Question) With(v Value) Question {
	overlaps := func(other Value) bool { return other.From < v.To && v.From < other.To }
	q.Values = append(slices.DeleteFunc(slices.Clone(q.Values), overlaps), v)
	slices.SortStableFunc(q.Values, func(a, b Value) int { return a.From - b.From })
	return q
}

// All returns the values of one kind.
func (q Question) All(kind Kind) []Value {
	return slices.DeleteFunc(slices.Clone(q.Values), func(v Value) bool { return v.Kind != kind })
}

// Has reports whether there is a value of one of the kinds.
func (q Question) Has(kinds ...Kind) bool {
	return slices.ContainsFunc(q.Values, func(v Value) bool { return slices.Contains(kinds, v.Kind) })
}

// MayNameProduct reports whether an ordinary word of the question is a product's whole name.
func (q Question) MayNameProduct() bool {
	return slices.ContainsFunc(q.Maybe, func(v Value) bool { return !v.Guessed })
}

// Says reports whether the question has one of the phrases, which are in lower case and separated by commas.
func (q Question) Says(phrases string) bool {
	spaced := " " + joinWords(q.Words, " ") + " "
	for phrase := range strings.SplitSeq(phrases, ",") {
		if strings.Contains(spaced, " "+strings.TrimSpace(phrase)+" ") {
			return true
		}
	}
	return false
}

// HasState reports whether the question has one of these states, and does not negate it.
func (q Question) HasState(names ...string) bool {
	return slices.ContainsFunc(q.Values, func(v Value) bool { return v.IsState(names...) && !v.Negated })
}

// WordAt returns the word at a position, or the zero Word if the question has none there.
func (q Question) WordAt(i int) Word {
	if i < 0 || i >= len(q.Words) {
		return Word{}
	}
	return q.Words[i]
}

// ValueAt returns the value that has the word at a position.
func (q Question) ValueAt(i int) (Value, bool) {
	for _, v := range q.Values {
		if v.From <= i && i < v.To {
			return v, true
		}
	}
	return Value{}, false
}

// After returns q with values of an earlier question, which stand before its first word.
func (q Question) After(earlier []Value) Question {
	const gap = 100 // keeps them apart from the question's own values
	end := 0
	for _, v := range earlier {
		end = max(end, v.To)
	}
	earlier = slices.Clone(earlier)
	for i := range earlier {
		earlier[i].From -= end + gap
		earlier[i].To -= end + gap
	}
	q.Values = append(earlier, q.Values...)
	return q
}

// InWords names a value for a person, with its negation.
func (v Value) InWords() string {
	title := v.Title
	if v.Kind == State {
		title = strings.ReplaceAll(v.Name, "_", " ")
	}
	if v.Negated {
		return "not " + title
	}
	return title
}

// IsEarlier reports whether the value comes from an earlier question. See [Question.After].
func (v Value) IsEarlier() bool { return v.From < 0 }

// WithoutValues returns q with no values. Their words still count as understood.
func (q Question) WithoutValues() Question {
	q.Words = slices.Clone(q.Words)
	for _, v := range q.Values {
		q.spend(v)
	}
	q.Values = nil
	return q
}
