package inventory

import (
	_ "embed"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/retire_product.txt
	retireExamples string
	//go:embed examples/restore_product.txt
	restoreExamples string
	//go:embed examples/merge_products.txt
	mergeExamples string
)

var (
	retireQuestions = []tools.Question{
		{Topic: "retire the product", Examples: retireExamples, Form: "retire_product", Fill: coverRetired},
	}
	restoreQuestions = []tools.Question{
		{Topic: "restore the product", Examples: restoreExamples, Form: "restore_product", Fill: coverRetired},
	}
	mergeQuestions = []tools.Question{
		{Topic: "merge two products", Examples: mergeExamples, Form: "merge", Fill: fillMerge},
	}
)

func coverRetired(q *question.Question) any {
	q.CoverStates(question.Retired)
	return struct{}{}
}

// fillMerge takes the first product as the one that goes, unless the words beside it say that it stays.
// The router tries a question once for each product in it. Both tries must give the same call, so this also reads the
// product that the router has set aside.
func fillMerge(q *question.Question) any {
	isOther := func(v question.Value) bool { return v.Kind != question.Product || len(v.Options) > 0 }
	named := slices.DeleteFunc(slices.Clone(q.Values), isOther)
	if len(named) != 2 {
		return struct{}{}
	}
	q.Cover(question.Product)

	from, into := named[0], named[1]
	if q.WordAt(from.From-1).Is("keep keeping into") || q.WordAt(from.To).Is("absorb absorbs replaces") {
		from, into = into, from
	}
	return card.Args{"product_id": from.Name, "into": into.Title}
}
