package eval_test

import (
	"testing"

	"prodsec/agent"
	"prodsec/agent/eval"
	"prodsec/tools/card"
	"prodsec/tools/card/cardtest"
)

func TestCard(t *testing.T) {
	report := eval.Report{
		Tally: eval.Tally{Questions: 4, Right: 1, OneClick: 1, Wrong: 1, Abstained: 1},
		ByKind: map[eval.Kind]eval.Tally{
			eval.Read: {Questions: 3, Right: 1, OneClick: 1, Abstained: 1},
			eval.None: {Questions: 1, Wrong: 1},
		},
		ArgumentsScored: true,
		BadProposals:    1,
		Usage:           agent.Usage{ModelCalls: 4, FailedCalls: 1, Tokens: 12345},
		MedianSeconds:   0.25,
		SlowestSeconds:  7,
		Results: []eval.Result{
			{Ask: "is the gateway ready?", Kind: eval.Read, Outcome: eval.Right},
			{Ask: "thanks", Kind: eval.None, Outcome: eval.Wrong, Shown: []string{"list_products {}", "list_gaps {}"}},
			{Ask: "who is late?", Kind: eval.Read, Outcome: eval.Abstained, Said: "The model is turned off."},
			{
				After:    []string{"products"},
				Ask:      "only the late ones",
				Kind:     eval.Read,
				Outcome:  eval.OneClick,
				Expected: []string{`list_products {"overdue":true}`},
				Offered:  []string{`list_products {"overdue":true}`},
			},
		},
	}
	cardtest.Golden(t, "report", eval.Card(card.Layout{}, report))
}
