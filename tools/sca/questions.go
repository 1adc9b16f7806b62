package sca

import (
	_ "embed"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/list_vulnerabilities.txt
	listExamples string
	//go:embed examples/get_sbom_summary.txt
	summaryExamples string
	//go:embed examples/find_component.txt
	componentExamples string
	//go:embed examples/get_vulnerability.txt
	vulnerabilityExamples string
)

var (
	listQuestions      = []tools.Question{{Topic: "vulnerabilities", Examples: listExamples, Fill: fillList}}
	summaryQuestions   = []tools.Question{{Topic: "what the SBOM lists", Examples: summaryExamples, Fill: fillSummary}}
	componentQuestions = []tools.Question{
		{Topic: "who ships the package", Examples: componentExamples, Fill: fillComponent},
	}
	vulnerabilityQuestions = []tools.Question{
		{Topic: "the vulnerability", Examples: vulnerabilityExamples, Fill: fillVulnerability},
	}
)

// coverScan takes the values that any card about a scan speaks to.
func coverScan(q *question.Question) {
	q.Cover(
		question.State,
		question.Severity,
		question.Service,
		question.Evidence,
		question.Answer,
		question.Number,
		question.Or,
	)
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Date && v.First >= q.Today })
}

func fillList(q *question.Question) any {
	var in ListQuery
	isBlocking := func(v question.Value) bool { return v.IsState(question.Blocked) && !v.Negated }
	if _, ok := q.TakeIf(isBlocking); ok || q.Says("sign, signoff") && !q.Has(question.Negation) {
		in.Only = "blocking"
	} else if q.Says("triaged, cleared, settled") && !q.Has(question.Negation) {
		in.Only = "cleared"
	}
	coverScan(q)
	q.Cover(question.Negation)
	return in
}

func fillSummary(q *question.Question) any {
	coverScan(q)
	q.Cover(question.Negation)
	return struct{}{}
}

// fillComponent takes the one strange word as the package. With any other mention of a version, the answer has all
// versions, and says which each product ships.
func fillComponent(q *question.Question) any {
	var in ComponentQuery
	q.CoverIf(func(v question.Value) bool { return v.Typed == "less" }) // than a version
	version, hasVersion := q.TakeIf(func(v question.Value) bool {
		isNumber := v.Kind == question.Version || v.Kind == question.Number
		return isNumber && v.Name != "" && !v.Negated && !followsProduct(q, v)
	})
	isLimit := q.Says("below, under, before, older than, lower than, less than, earlier than, prior to")
	if hasVersion && (isLimit || q.WordAt(0).Is("component")) {
		in.Below = version.Name
	}
	q.CoverStates(question.Running, question.Vulnerable, question.Required)
	q.CoverIf(func(v question.Value) bool { return v.Name == rules.SBOMType || v.Name == question.Any })

	if names := q.TakeTopic(); len(names) == 1 && !strings.Contains(names[0], " ") {
		in.Name = names[0]
	} else if len(names) == 0 {
		in.Name = ordinaryPackage(q)
	}
	return in
}

// ordinaryPackage finds a package whose name is an ordinary word, as in "who ships requests?", by its place.
func ordinaryPackage(q *question.Question) string {
	for i, word := range q.Words {
		_, isValue := q.ValueAt(i)
		_, isBeforeValue := q.ValueAt(i + 1)
		isLast := i == len(q.Words)-1 || isBeforeValue || q.WordAt(i+1).Is("below under before older package library")
		followsVerb := q.WordAt(i - 1).Is("component ships ship shipping uses use using bundles bundle")
		if followsVerb && isLast && !isValue && !spell.IsStopWord(word.Text) {
			return word.Text
		}
	}
	return ""
}

func followsProduct(q *question.Question, v question.Value) bool {
	before, _ := q.ValueAt(v.From - 1)
	return before.Kind == question.Product
}

func fillVulnerability(q *question.Question) any {
	id := q.Take(question.Vulnerability).Name
	coverScan(q)
	if q.Has(question.Product) {
		q.Cover(question.Negation)
	}
	return VulnerabilityQuery{ID: id}
}
