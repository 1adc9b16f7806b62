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
		Questions:      3,
		Right:          1,
		Wrong:          1,
		Abstained:      1,
		Reads:          2,
		ReadsRight:     1,
		BadProposals:   1,
		Usage:          agent.Usage{ModelCalls: 4, FailedCalls: 1, Tokens: 12345},
		MedianSeconds:  0.25,
		SlowestSeconds: 7,
		Results: []eval.Result{
			{Ask: "is the gateway ready?", Outcome: eval.Right, Shown: []string{"get_blockers PROD-002"}},
			{Ask: "thanks", Outcome: eval.Wrong, Shown: []string{"list_products", "save_product PROD-002"}},
			{Ask: "who is late?", Outcome: eval.Abstained},
		},
	}
	cardtest.Golden(t, "report", eval.Card(card.Layout{}, report))
}
