package question

import (
	"slices"
	"strings"

	"prodsec/rules"
)

// Take takes the first value of a kind that is not negated. It returns the zero Value if there is none.
func (q *Question) Take(kind Kind) Value {
	v, _ := q.TakeIf(func(v Value) bool { return v.Kind == kind && !v.Negated })
	return v
}

// TakeEither takes the first value of a kind, negated or not. The caller must use the negation.
func (q *Question) TakeEither(kind Kind) (Value, bool) {
	return q.TakeIf(func(v Value) bool { return v.Kind == kind })
}

// TakeState takes the first of these states, negated or not. The caller must use the negation.
func (q *Question) TakeState(names ...string) (Value, bool) {
	return q.TakeIf(func(v Value) bool { return v.IsState(names...) })
}

// TakeRequirement takes the first service or type of evidence that has a name.
func (q *Question) TakeRequirement() Value {
	v, _ := q.TakeIf(func(v Value) bool { return (v.Kind == Service || v.Kind == Evidence) && v.Name != Any })
	return v
}

// TakeAnswers takes the answers. A negated yes is a no. A negated choice is no answer, so it is left.
func (q *Question) TakeAnswers() rules.Answers {
	answers := rules.Answers{}
	isAnswer := func(v Value) bool { return v.Kind == Answer && (!v.Negated || v.Detail == string(rules.Yes)) }
	for v, ok := q.TakeIf(isAnswer); ok; v, ok = q.TakeIf(isAnswer) {
		answers[v.Name] = rules.Answer(v.Detail)
		if v.Negated {
			answers[v.Name] = rules.No
		}
	}
	return answers
}

// TakeIf takes the first value that fits. A value with options cannot be taken.
func (q *Question) TakeIf(fits func(Value) bool) (Value, bool) {
	for i, v := range q.Values {
		if !v.taken && len(v.Options) == 0 && fits(v) {
			q.Values[i].taken = true
			return v, true
		}
	}
	return Value{}, false
}

// Cover takes every value of these kinds. It is for a tool whose card shows all that they could ask about.
func (q *Question) Cover(kinds ...Kind) {
	q.CoverIf(func(v Value) bool { return slices.Contains(kinds, v.Kind) })
}

// CoverStates takes each of these states that is not negated. They are the ones that only name what the tool shows.
func (q *Question) CoverStates(names ...string) {
	q.CoverIf(func(v Value) bool { return v.IsState(names...) && !v.Negated })
}

// CoverIf takes every value that fits.
func (q *Question) CoverIf(fits func(Value) bool) {
	for i, v := range q.Values {
		if fits(v) {
			q.Values[i].taken = true
		}
	}
}

// TakeText takes the whole question, for a search. It leaves the products, which say where to search.
func (q *Question) TakeText() string {
	q.CoverIf(func(v Value) bool { return v.Kind != Product })
	q.topicTaken = true
	return q.Text
}

// TakeTopic takes the [Question.Strange] words, such as a package's name, and the words of any values of these
// kinds. In a follow-up that has no such words, it takes the earlier topic.
func (q *Question) TakeTopic(kinds ...Kind) []string {
	earlier := q.Take(Topic)
	parts := q.Strange()
	for i, v := range q.Values {
		if !v.taken && !v.Negated && slices.Contains(kinds, v.Kind) {
			q.Values[i].taken = true
			parts = append(parts, v)
		}
	}
	q.topicTaken = true
	if len(parts) == 0 && earlier.Name != "" {
		return []string{earlier.Name}
	}

	slices.SortFunc(parts, func(a, b Value) int { return a.From - b.From })
	var topic []string
	for _, part := range parts {
		topic = append(topic, part.Typed)
	}
	topic = slices.Compact(topic)
	q.Values = slices.DeleteFunc(q.Values, func(v Value) bool { return v.Kind == Topic })
	if name := strings.Join(topic, " "); name != "" {
		q.Values = append(q.Values, Value{Kind: Topic, Name: name, Title: name, taken: true})
	}
	return topic
}

// Left returns the values that have not been taken.
func (q *Question) Left() []Value {
	return slices.DeleteFunc(slices.Clone(q.Values), func(v Value) bool { return v.taken })
}

// Strange returns each run of words that are in no value, and that are capitalised or that the tool's
// questions do not usually have.
// Such words may be a name or a condition that prodsec does not know.
func (q *Question) Strange() []Value {
	if q.topicTaken {
		return nil
	}
	var runs []Value
	for i, word := range q.Words {
		if _, inValue := q.ValueAt(i); inValue || word.isSpent || q.expected(word.Text) && !word.isTitle() {
			continue
		}
		if last := len(runs) - 1; last >= 0 && runs[last].To == i && !word.AfterMark {
			runs[last].To++
			continue
		}
		runs = append(runs, Value{Kind: Topic, From: i, To: i + 1})
	}
	for i, run := range runs {
		runs[i].Typed = typed(q.Words[run.From:run.To])
	}
	return runs
}

// IsState reports whether v is one of these states.
func (v Value) IsState(names ...string) bool {
	return v.Kind == State && slices.Contains(names, v.Name)
}

// A Not lists the filters that a question negates, as a list's "not" argument does.
type Not []string

// Set returns the name of a value for a filter, and notes whether the value is negated.
func (n *Not) Set(filter string, v Value) string {
	if v.Negated {
		*n = append(*n, filter)
	}
	return v.Name
}

// Take takes the first value of a kind for a filter, negated or not. It returns "" if there is none.
func (n *Not) Take(q *Question, filter string, kind Kind) string {
	v, _ := q.TakeEither(kind)
	return n.Set(filter, v)
}

// TakeLabel takes the labels for the filter label. A negated label must be the only one, since "not" inverts
// them all as one.
func (n *Not) TakeLabel(q *Question) string {
	if labels := q.TakeLabels(); labels != "" {
		return labels
	}
	return n.Take(q, "label", Label)
}

// TakeLabels takes the labels that are not negated, and returns them as the argument label has them.
func (q *Question) TakeLabels() string {
	var labels []string
	for v := q.Take(Label); v.Kind != ""; v = q.Take(Label) {
		labels = append(labels, v.Name)
	}
	return strings.Join(labels, "; ")
}
