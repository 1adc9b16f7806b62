package store

import (
	"unicode/utf8"

	"prodsec/rules"
)

// AssessmentsByID loads each of the assessments, in no order.
func (tx *Tx) AssessmentsByID(ids []string) ([]rules.Facts, error) {
	return tx.load(selection{from: allAssessments, where: tx.isOneOf("a.id", "$1"), args: list(tx.asList(ids))})
}

// ProductOrder returns a text by which products sort as they do in [ProductList]: shorter ids first.
func ProductOrder(id string) string {
	key := nameKey(id)
	return string(rune(utf8.RuneCountInString(key))) + key // UTF-8 sorts as its numbers do
}
