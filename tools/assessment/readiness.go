package assessment

import (
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
	"prodsec/tools/scan"
)

// ReadinessQuery is the arguments of check_assessment_readiness.
type ReadinessQuery struct {
	tools.ProductVersionRef
	Why bool `json:"why,omitempty" jsonschema:"Also give the rules that apply, and the answers that trigger them"`
}

var checkReadiness = tools.Define(tools.Tool[ReadinessQuery, readiness.Report]{
	Name: "check_assessment_readiness",
	Description: "Whether a product is READY for its security assessment to begin: the testing that it needs and " +
		"why, the evidence that is missing, and its blockers.",
	Class:           tools.Read,
	Audience:        tools.Members,
	OpenToPipelines: true,
	Run:             check,
	Card:            readiness.Card,
	Commands:        []tools.Command{{Name: "/readiness", Argument: "product_id"}},
	Help: []tools.Help{
		{Ask: "is PRODUCT ready?", Gives: "the verdict, and what is missing"},
		{Ask: "/readiness PRODUCT", Gives: "the readiness card"},
	},
	Resource:  "prodsec://products/{product_id}/readiness",
	Prompts:   []tools.Prompt{readinessReview},
	Questions: readinessQuestions,
	Purpose:   tools.ShowsReadiness,
})

var readinessReview = tools.Prompt{
	Name:        "readiness_review",
	Description: "Review one product: its verdict, what is in the way, and who must do what next.",
	Argument:    "product_id",
	Task: "Review this product for its team. Give the verdict first, then what is in the way, and then the next step " +
		"for the team and for security, each with the rule that asks for it." + tools.PromptRules,
}

func check(c *tools.Context, in ReadinessQuery) (readiness.Report, error) {
	f, err := in.View(c)
	if err != nil {
		return readiness.Report{}, err
	}
	var (
		report     readiness.Report
		isMatching bool
	)
	verdict := c.Policy.Evaluate(f, c.Now)
	err = c.Together(
		store.Into(&report, func() (readiness.Report, error) { return readiness.Of(c, f, verdict) }),
		store.Into(&isMatching, func() (bool, error) { return scan.IsMatching(c, f) }))
	if err != nil {
		return readiness.Report{}, err
	}
	report.Matching = isMatching
	if in.Why {
		report.Why = readiness.WhyOf(c.Policy, f.Version.Answers)
	}
	return report, nil
}
