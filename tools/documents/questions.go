package documents

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/list_documents.txt
	listExamples string
	//go:embed examples/search_documents.txt
	searchExamples string
	//go:embed examples/read_document.txt
	readExamples string
	//go:embed examples/scan_document.txt
	scanExamples string
	//go:embed examples/edit_document.txt
	editExamples string
)

var (
	searchQuestions = []tools.Question{
		{Topic: "search the guides", Examples: searchExamples, Searches: true, Fill: fillSearch},
	}
	listQuestions = []tools.Question{{Topic: "documents", Examples: listExamples, Fill: fillList}}
	readQuestions = []tools.Question{{Topic: "read", Examples: readExamples, Fill: fillName}}
	scanQuestions = []tools.Question{{Topic: "scan", Examples: scanExamples, Fill: fillName}}
	// Only the model can write a document's new text, so there is no form.
	editQuestions = []tools.Question{{Topic: "rewrite", Examples: editExamples, Fill: fillName}}
)

// fillSearch searches a product's evidence if the question names one, which the agent then adds to the call.
func fillSearch(q *question.Question) any { return Query{Query: q.TakeText()} }

func fillList(q *question.Question) any {
	var in ListQuery
	q.CoverStates(question.Submitted)
	_, saysEvidence := q.TakeIf(
		func(v question.Value) bool { return v.Kind == question.Evidence && v.Name == question.Any },
	)
	switch saysGuides := q.Says("guide, guides"); {
	case saysEvidence && !saysGuides:
		in.Only = "evidence"
	case saysGuides && !saysEvidence:
		in.Only = "guides"
	}
	return in
}

// fillName covers every other value, since those are about what the document says, and it is shown whole.
func fillName(q *question.Question) any {
	name := q.Take(question.Document).Name
	q.CoverIf(func(v question.Value) bool { return v.Kind != question.Document })
	return card.Args{"name": name}
}
