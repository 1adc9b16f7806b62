package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

const (
	// These keep the questions within one Slack form.
	maxQuestions = 80
	maxChoices   = 50
	// maxTests bounds the parts of all conditions together, with each name written out.
	maxTests = 20000

	questionKind = "field"
)

func (b *builder) addQuestions() {
	for _, entry := range b.part.Questions[:min(len(b.part.Questions), maxQuestions+1)] {
		given := entry.Value
		q := Question{Field: given.Field, Text: given.Text, Type: QuestionType(b.oneOf("type", given.Type, "yes_no", "choice", "number")), Choices: b.choices(given.Choices)}
		if earlier, _ := b.policy.Question(q.Field); q.Type == "" && len(q.Choices) > 0 {
			q.Type = Choice
		} else if q.Type == "" { // it is only being worded anew
			q.Type, q.Choices = earlier.Type, earlier.Choices
		}
		q.Type = cmp.Or(q.Type, YesOrNo)
		b.checkIdentifier(questionKind, q.Field, entry.Line)
		switch {
		case q.Text == "":
			b.Addf(entry.Line, "question %s needs a text to ask", q.Field)
		case q.Type == Choice && (len(q.Choices) < 2 || len(q.Choices) > maxChoices), q.Type != Choice && len(q.Choices) > 0:
			b.Addf(entry.Line, "a choice needs from 2 to %d choices, and no other type of question has any", maxChoices)
		case q.Type != YesOrNo && slices.ContainsFunc(builtInQuestions, func(own Question) bool { return own.Field == q.Field }):
			b.Addf(entry.Line, "%s is built in, and takes yes or no", q.Field)
		}
		if b.declare(questionKind, q.Field, entry.Line, q) {
			b.policy.Questions = put(b.policy.Questions, q, func(other Question) bool { return other.Field == q.Field })
		}
	}
}

func (b *builder) choices(entries []word) (choices []string) {
	for _, entry := range b.bounded(entries) {
		choice := strings.TrimSpace(entry.Value)
		_, err := Question{Type: Choice, Choices: append([]string{"", "unknown", "unchanged"}, choices...)}.Parse(choice)
		if err == nil || len(choice) > maxServiceName {
			b.Addf(entry.Line, "%q cannot be a choice: each must differ from the others and from unknown, and have at most %d characters", choice, maxServiceName)
		}
		choices = append(choices, choice)
	}
	return choices
}

func (b *builder) addConditions() {
	for _, entry := range b.part.Conditions {
		name := entry.Value.Name
		b.checkIdentifier("condition", name, entry.Line)
		entry.Value.Condition.Line = cmp.Or(entry.Value.Condition.Line, entry.Line)
		if c := b.condition(entry.Value.Condition); b.declare("condition", name, entry.Line, c) {
			b.conditions[name], b.named = c, put(b.named, entry.Value, func(other namedCondition) bool { return other.Name == name })
		}
	}
}

// renewConditions makes each named condition again, in case one that it uses has since been replaced.
func (b *builder) renewConditions() {
	for i := 0; i < len(b.named) && len(b.parts) > 1 && b.Err() == nil; i++ {
		b.conditions[b.named[i].Name] = b.condition(b.named[i].Condition)
	}
}

// addRelevance lets a question depend only on those before it, so that none can depend on itself.
func (b *builder) addRelevance() {
	fields := b.policy.Fields()
	for _, entry := range b.part.Questions {
		field, when := entry.Value.Field, entry.Value.When
		if when.Line == 0 {
			continue
		}
		b.policy.AskedWhen[field] = b.condition(when)
		b.policy.AskedWhen[field].tests(func(test Condition) {
			if slices.Index(fields, test.Field) >= slices.Index(fields, field) {
				b.Addf(when.Line, "%s can depend only on questions that come before it, and %s does not", field, test.Field)
			}
		})
	}
}

// condition returns the zero Condition for one that is at fault.
func (b *builder) condition(located strictyaml.Located[conditionEntry]) Condition {
	entry, forms := located.Value, 0
	tests := b.comparisons(entry)
	for _, given := range []bool{entry.Field.Line > 0 || len(tests) > 0, entry.All != nil, entry.Any != nil, entry.Not != nil, entry.Is.Line > 0} {
		if given {
			forms++
		}
	}
	switch {
	case !b.spend(1, located.Line):
	case forms > 1:
		b.Addf(located.Line, "a condition has just one of field, all, any, not and is; put these under all or any")
	case entry.Is.Line > 0:
		return b.byName(entry.Is)
	case entry.Not != nil:
		return Condition{Op: Not, Parts: []Condition{b.condition(*entry.Not)}}
	case len(entry.All) > 0:
		return b.join(All, entry.All)
	case len(entry.Any) > 0:
		return b.join(Any, entry.Any)
	case entry.Field.Line == 0 || len(tests) == 0:
		b.Addf(located.Line, "this needs a whole condition, such as {field: has_rest_api, equals: 1}")
	default:
		return b.test(entry.Field, tests)
	}
	return Condition{}
}

func (b *builder) spend(tests, line int) bool {
	within := b.tests <= maxTests
	if b.tests += tests; within && b.tests > maxTests {
		b.Addf(line, "the conditions have over %d parts, with each name written out", maxTests)
	}
	return b.tests <= maxTests
}

func (c Condition) size() int {
	n := 1
	for _, part := range c.Parts {
		n += part.size()
	}
	return n
}

func (b *builder) byName(name word) Condition {
	c, known := b.conditions[name.Value]
	if !known && !b.Full() {
		b.Addf(name.Line, "no condition before this is named %q; %s", name.Value, spell.Hint(name.Value, slices.Sorted(maps.Keys(b.conditions))))
	}
	if !b.spend(c.size(), name.Line) {
		return Condition{}
	}
	return c
}

func (b *builder) join(op Operator, entries []strictyaml.Located[conditionEntry]) Condition {
	c := Condition{Op: op}
	for _, entry := range entries {
		c.Parts = append(c.Parts, b.condition(entry))
	}
	return c
}

// A comparison is one key of a condition that tests its field.
type comparison struct {
	key    string
	op     Operator
	values []word
}

func (b *builder) comparisons(entry conditionEntry) []comparison {
	return slices.DeleteFunc([]comparison{
		{"equals", In, []word{entry.Equals}}, {"in", In, b.bounded(entry.In.Value)},
		{"above", Above, []word{entry.Above}}, {"at_least", AtLeast, []word{entry.AtLeast}},
		{"below", Below, []word{entry.Below}}, {"at_most", AtMost, []word{entry.AtMost}},
	}, func(c comparison) bool { return len(c.values) == 0 || c.values[0].Line == 0 })
}

// test holds when all the comparisons do.
func (b *builder) test(field word, comparisons []comparison) Condition {
	q, known := b.policy.Question(field.Value)
	if !known {
		if !b.Full() {
			b.Addf(field.Line, "unknown field %q; %s", field.Value, spell.Hint(field.Value, b.policy.Fields()))
		}
		return Condition{}
	}
	all := Condition{Op: All}
	for _, given := range comparisons {
		c := Condition{Op: given.op, Field: q.Field}
		if given.op != In && q.Type != Number {
			b.Addf(given.values[0].Line, "%s is not a number, so test it with equals or in", q.Field)
			continue
		}
		for _, value := range given.values {
			c.Values = append(c.Values, b.answer(q, given.key, value))
		}
		all.Parts = append(all.Parts, c)
	}
	if len(all.Parts) == 1 {
		return all.Parts[0]
	}
	return all
}
