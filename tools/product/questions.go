package product

import (
	_ "embed"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// A model wrote the examples.
var (
	//go:embed examples/get_product_info.txt
	getExamples string
	//go:embed examples/get_history.txt
	historyExamples string
	//go:embed examples/list_products.txt
	listExamples string
	//go:embed examples/register_product.txt
	registerExamples string
	//go:embed examples/getting_started.txt
	startExamples string
	//go:embed examples/edit_product.txt
	editExamples string
	//go:embed examples/edit_answers.txt
	answersExamples string
	//go:embed examples/reassign_owner.txt
	handoverExamples string
)

const howToStart = "Start by registering your product and answering a few questions about it. " +
	"I then tell you which evidence to send, and which testing it needs."

var (
	getQuestions = []tools.Question{
		{Topic: "owners and details", Examples: getExamples, Group: tools.AboutProduct, Fill: fillGet},
	}
	historyQuestions = []tools.Question{{Topic: "history", Examples: historyExamples, Fill: fillHistory}}
	listQuestions    = []tools.Question{
		{Topic: "products", Examples: listExamples, Group: tools.ListsOfProducts, Fill: fillList},
	}
	handoverQuestions = []tools.Question{
		{Topic: "hand products over", Examples: handoverExamples, Form: "handover", Fill: fillHandover},
	}
	saveQuestions = []tools.Question{
		{
			Topic:    "change the details",
			Examples: editExamples,
			Group:    tools.ChangesToProduct,
			Form:     "edit",
			Fill:     fillEdit,
		},
		{
			Topic:    "change the answers",
			Examples: answersExamples,
			Group:    tools.ChangesToProduct,
			Form:     "answers",
			Fill:     fillAnswers,
		},
		{
			Topic:      "register a product",
			Examples:   registerExamples,
			Group:      tools.Registration,
			Form:       "intake",
			NewProduct: true,
			Fill:       fillRegister,
		},
		{
			Topic:      "register your product",
			Examples:   startExamples,
			Group:      tools.Registration,
			Form:       "intake",
			NewProduct: true,
			Reply:      howToStart,
			Fill:       func(q *question.Question) any { return newProductFrom(q) },
		},
	}
)

func fillGet(q *question.Question) any {
	readiness.CoverCard(q)
	q.Cover(question.Environment, question.Label)
	return struct{}{}
}

// fillHistory covers everything, since the history is shown whole, with who did what and when.
func fillHistory(q *question.Question) any {
	readiness.CoverCard(q)
	q.Cover(question.Date, question.State, question.Version, question.Environment, question.Label)
	return struct{}{}
}

func fillList(q *question.Question) any {
	in := Query{Filter: portfolio.FilterFrom(q)}
	if q.Says("its name, the name, their name, their names, named, called, matching") &&
		!q.Has(question.Negation) {
		in.Query = strings.Join(q.TakeTopic(question.Product), " ")
	}
	// In "the Harbour products", the word is one that several names share.
	for _, v := range q.All(question.Product) {
		if len(v.Options) > 0 && !v.Negated && q.WordAt(v.To).Is("products apps") {
			q.CoverIf(func(other question.Value) bool { return other.From == v.From })
			in.Query = v.Typed
		}
	}
	return in
}

func fillHandover(q *question.Question) any {
	from := q.Take(question.Person)
	to, _ := q.TakeIf(func(v question.Value) bool { return v.Kind == question.Person && v.Detail != from.Detail })
	if q.WordAt(from.From-1).Text == "to" || q.WordAt(to.From-1).Text == "from" || q.Says("takes over, taking over") {
		from, to = to, from
	}
	return card.Args{"from": from.Detail, "to": to.Detail}
}

func fillEdit(q *question.Question) any {
	in := detailsFrom(q)
	in.Answers = q.TakeAnswers()
	// The list replaces all owners, so an addition or a removal is left to the form.
	if owners := q.All(question.Person); len(owners) == 1 && !owners[0].Negated && !q.Says("add, co, also, too") {
		in.Owners = strings.Fields(owners[0].Detail)
	}
	if q.Says("repo, repository") {
		in.RepositoryURL = q.Take(question.URL).Name
	} else {
		in.TestURL = q.Take(question.URL).Name
	}
	return in
}

// detailsFrom takes the last value of each kind, since "from AWS to Azure" ends with the new one.
func detailsFrom(q *question.Question) Request {
	last := func(kind question.Kind) question.Value {
		var found question.Value
		for v := q.Take(kind); v.Kind != ""; v = q.Take(kind) {
			found = v
		}
		return found
	}
	var in Request
	in.Type = last(question.Type).Name
	in.Environment = last(question.Environment).Name
	in.Channel = last(question.Channel).Name
	in.Version = last(question.Version).Name
	in.TargetDate = last(question.Date).Last
	in.LabelLines = labelLinesFrom(q)
	return in
}

// labelLinesFrom takes the last value of each label.
func labelLinesFrom(q *question.Question) string {
	removes := q.Says("remove, drop, clear, delete, unset")
	var lines []string
	places := map[string]int{} // by the label's name
	for v, ok := q.TakeEither(question.Label); ok; v, ok = q.TakeEither(question.Label) {
		line := v.Name
		if removes || v.Negated {
			name, _, _ := strings.Cut(line, "=")
			line = name + "="
		}
		if i, isRepeated := places[v.Detail]; isRepeated {
			lines[i] = line
			continue
		}
		places[v.Detail] = len(lines)
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func fillAnswers(q *question.Question) any {
	answers := q.TakeAnswers()
	// In "set the AI answer to no", the negation comes last.
	if _, saysNo := q.TakeEither(question.Negation); saysNo || q.Says("false") {
		for field := range answers {
			answers[field] = rules.No
		}
	}
	return Request{Answers: answers}
}

func newProductFrom(q *question.Question) Request {
	in := detailsFrom(q)
	in.Answers = q.TakeAnswers()
	return in
}

// fillRegister takes the first run of capitalised words as the name, or else the only strange words.
func fillRegister(q *question.Question) any {
	in := newProductFrom(q)
	isName := func(at int) bool {
		v, _ := q.ValueAt(at)
		return q.WordAt(at).Capital && (v.Kind == "" || v.Kind == question.Product)
	}
	for from := range q.Words {
		if !isName(from) {
			continue
		}
		to := from + 1
		for q.WordAt(to).Capital && !q.WordAt(to).AfterMark {
			to++
		}
		in.Name = q.Typed(from, to)
		return in
	}
	if strange := q.Strange(); len(strange) == 1 {
		in.Name = strange[0].Typed
	}
	return in
}
