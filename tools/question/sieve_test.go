package question_test

import (
	"testing"

	"prodsec/tools/question"
)

func TestSieveScores(t *testing.T) {
	tests := []struct {
		text, name string
		want       int
	}{
		{"gateway", "Gateway", 1000 * 13 * 13 / 8}, // its start, its end and the whole word
		{"gatway", "Gateway", 1000 * 6 * 6 / 8},
		{"a hub", "Hub Hub Banana", 1000 * 4 * 4 / 15}, // a piece counts once
		{"网关", "支付网关", 1000 * 12 * 12 / 13},
		{"cph", "Customer Portal Hub", 1},
		{"cp", "Customer Portal", 0},
		{"is prod-007 ready?", "Nimbus", 1 << 20},
		{"product 7", "Nimbus", 1 << 20},
	}
	for _, test := range tests {
		if got := question.NewSieve(test.text).Score("PROD-007", test.name); got != test.want {
			t.Errorf("%q gives %s a score of %d, want %d", test.text, test.name, got, test.want)
		}
	}
}
