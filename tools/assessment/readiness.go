package assessment

import (
	"prodsec/tools"
	"prodsec/tools/readiness"
)

var checkReadiness = tools.Define(tools.Tool[tools.ProductRef, readiness.Report]{
	Name: "check_assessment_readiness",
	Description: "Whether a product is READY for its security assessment to begin: the testing that it needs and why, " +
		"the evidence that is missing, and its blockers.",
	Class:    tools.Read,
	Audience: tools.Members,
	Run:      runCheckReadiness,
	Card:     readiness.Card,
	Commands: []tools.Command{{Name: "/readiness", Argument: "product_id"}},
	Resource: "prodsec://products/{product_id}/readiness",
	Prompts:  []tools.Prompt{readinessReview},
	Cues:     readinessCues,
	Help:     []tools.Help{{Ask: "is PRODUCT ready?", Gives: "the verdict, and what is missing"}, {Ask: "/readiness PRODUCT", Gives: "the readiness card"}},
})

func runCheckReadiness(c *tools.Context, in tools.ProductRef) (readiness.Report, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return readiness.Report{}, err
	}
	return readiness.Of(c, f, c.Policy.Evaluate(f, c.Now))
}

var readinessReview = tools.Prompt{
	Name: "readiness_review", Description: "Review one product: its verdict, what is in the way, and who must do what next.", Argument: "product_id",
	Task: "Review this product for its team. Give the verdict first, then what is in the way, and then the next step for the team and for security, each with the rule that asks for it." + tools.PromptRules,
}
