package rules

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// These keep the questions within one Slack form.
	maxQuestions = 80
	maxChoices   = 50

	questionKind = "field"
)

func (b *builder) addQuestions() {
	entries := b.part.Questions
	for _, entry := range entries[:min(len(entries), maxQuestions+1)] {
		q := b.question(entry.Value)
		b.checkQuestion(q, entry.Line)
		takesEffect := b.declare(questionKind, q.Field, entry.Line, q)
		if takesEffect {
			sameField := func(other Question) bool { return other.Field == q.Field }
			b.policy.Questions = upsert(b.policy.Questions, q, sameField)
		}
		if signals := entry.Value.Signals; signals.Line != 0 {
			b.addSignals(q, signals.Value, signals.Line)
		}
	}
}

func (b *builder) question(given questionEntry) Question {
	q := Question{
		Field:   given.Field,
		Text:    given.Text,
		Type:    QuestionType(b.oneOf("type", given.Type, "yes_no", "choice", "number")),
		Choices: b.choices(given.Choices),
	}
	earlier, _ := b.policy.Question(q.Field)
	if given.Signals.Line != 0 { // an entry may only give signals
		q.Text = cmp.Or(q.Text, earlier.Text)
	}
	if q.Type != "" {
		return q
	}
	if len(q.Choices) > 0 {
		q.Type = Choice
		return q
	}

	// An entry that only rewords a question keeps its type and choices.
	q.Type = cmp.Or(earlier.Type, YesOrNo)
	q.Choices = earlier.Choices
	return q
}

func (b *builder) checkQuestion(q Question, line int) {
	b.checkIdentifier(questionKind, q.Field, line)

	choicesFit := len(q.Choices) == 0
	if q.Type == Choice {
		choicesFit = len(q.Choices) >= 2 && len(q.Choices) <= maxChoices
	}
	isBuiltIn := slices.ContainsFunc(builtInQuestions, func(own Question) bool { return own.Field == q.Field })

	switch {
	case q.Text == "":
		b.Addf(line, "question %s needs a text to ask", q.Field)
	case !choicesFit:
		b.Addf(line, "a choice needs from 2 to %d choices, and no other type of question has any", maxChoices)
	case isBuiltIn && q.Type != YesOrNo:
		b.Addf(line, "%s is built in, and takes yes or no", q.Field)
	}
}

// reservedChoices have a meaning of their own where people give answers.
var reservedChoices = []string{"", "unknown", "unchanged"}

func (b *builder) choices(entries []word) []string {
	const badChoice = "%q cannot be a choice: each must differ from the others and from unknown, " +
		"and have at most %d characters"

	var choices []string
	for _, entry := range b.bounded(entries) {
		choice := strings.TrimSpace(entry.Value)
		isTaken := indexOfChoice(reservedChoices, choice) >= 0 || indexOfChoice(choices, choice) >= 0
		if isTaken || len(choice) > maxServiceName {
			b.Addf(entry.Line, badChoice, choice, maxServiceName)
		}
		choices = append(choices, choice)
	}
	return choices
}

// addAskedWhen adds the conditions under which questions are asked.
// A question may depend only on those before it, so that none can depend on itself.
func (b *builder) addAskedWhen() {
	const outOfOrder = "%s can depend only on questions that come before it, and %s does not"

	fields := b.policy.Fields()
	for _, entry := range b.part.Questions {
		field, when := entry.Value.Field, entry.Value.When
		if when.Line == 0 {
			continue
		}
		b.policy.AskedWhen[field] = b.condition(when)
		b.policy.AskedWhen[field].eachTest(func(test Condition) {
			if slices.Index(fields, test.Field) >= slices.Index(fields, field) {
				b.Addf(when.Line, outOfOrder, field, test.Field)
			}
		})
	}
}
