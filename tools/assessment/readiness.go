package assessment

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/readiness"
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
	Class:    tools.Read,
	Audience: tools.Members,
	Run:      check,
	Card:     readiness.Card,
	Cues:     readinessCues,
	Commands: []tools.Command{{Name: "/readiness", Argument: "product_id"}},
	Help: []tools.Help{
		{Ask: "is PRODUCT ready?", Gives: "the verdict, and what is missing"},
		{Ask: "/readiness PRODUCT", Gives: "the readiness card"},
	},
	Resource:  "prodsec://products/{product_id}/readiness",
	Prompts:   []tools.Prompt{readinessReview},
	Questions: readinessQuestions,
	Purpose:   tools.ShowsReadiness,
})

var readinessCues = tools.Cues{
	Topic:    "the readiness",
	Purpose:  tools.ShowsReadiness,
	Examples: readinessExamples,
	Covers:   []string{"get_blockers", "get_assessment_status", "get_evidence_status"},
	Core:     true,
	Sure: "ready, readiness, good to go, green light, verdict, missing, owe, required, require, mandatory, scoped, " +
		"in scope, apply, rule, need ... {service}, need ... {evidence}, why ... {service}, how come, what ... need, " +
		"which ... need, need ... testing, can ... start, can ... begin, can ... kick off, good to start, all set, " +
		"go or no go, next step, to do next, can ... ship, assessment ... opened, waiver, waived, exception, " +
		"signed off, sign off, unanswered, open questions, question ... skip, question ... answer, which questions, " +
		"test ... come from, to dos, have to do, justification, justify, cleared, not have to, still need, " +
		"kinds of test, what testing, which testing, what security testing, which security testing, " +
		"reason ... {service}, why ... {evidence} ... need, outstanding, lacking, short",
	Likely: "need, necessary, compulsory, optional, have to, must, paperwork, checklist, gaps, trigger, exempt, " +
		"requirement, provide, supply, expect, from us",
	Faint: "{product}, why, explain",
}

//go:embed examples/check_assessment_readiness.txt
var readinessExamples string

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
	report, err := readiness.Of(c, f, c.Policy.Evaluate(f, c.Now))
	if err != nil {
		return readiness.Report{}, err
	}
	if in.Why {
		report.Why = readiness.WhyOf(c.Policy, f.Version.Answers)
	}
	return report, nil
}
