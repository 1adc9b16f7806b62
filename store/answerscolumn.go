package store

import (
	"maps"

	"prodsec/rules"
)

// An answersColumn reads a version's answers from JSON. Many have the same, and a copy costs less than decoding.
type answersColumn struct {
	known   *memo[rules.Answers]
	answers *rules.Answers
}

func (tx *Tx) asAnswers(answers *rules.Answers) answersColumn {
	return answersColumn{known: &tx.known.answers, answers: answers}
}

func (c answersColumn) Scan(src any) error {
	text, _ := src.(string)
	answers, isKnown := c.known.get(text)
	if !isKnown {
		if err := asJSON(&answers).Scan(src); err != nil {
			return err
		}
		c.known.keep(text, answers)
	}
	*c.answers = maps.Clone(answers)
	return nil
}
