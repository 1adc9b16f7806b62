package route

import (
	"encoding/json"
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// An attempt is what one intent makes of a question.
type attempt struct {
	guess
	// calls has one call for each variant of the question.
	calls []call
	// left are the values that the tool cannot use.
	left []question.Value
	// strange are the words that may be a name or a condition that is not known.
	strange []question.Value
	// doubtful is a product's name with a word that may make it another name, as in "CloudSync Lite".
	doubtful string
	// lacking are the required arguments that the question does not give.
	lacking []string
}

// A call is a request, with the values that it was made from.
type call struct {
	card.Request
	product question.Value
	values  []question.Value
}

// productArguments are the arguments that take a product's id.
var productArguments = []string{"product_id", "assessment_id"}

// productArgument returns the argument that takes a product, or "".
func (in intent) productArgument() string {
	if in.tool.Name == "" || in.NewProduct {
		return ""
	}
	for _, name := range productArguments {
		if in.tool.InputSchema().Properties[name] != nil {
			return name
		}
	}
	return ""
}

// needsProduct reports whether the intent is always about one product.
func (in intent) needsProduct() bool {
	name := in.productArgument()
	return name != "" && (in.Form != "" && !in.ProductOptional || slices.Contains(in.tool.InputSchema().Required, name))
}

// try fills in an intent's arguments from a question. The words of moreLabels are usual in it too.
func (r *Router) try(g guess, q question.Question, moreLabels ...string) attempt {
	vocabulary := &r.model().Vocabulary
	usual := r.usualFor(g.intent, moreLabels...)
	a := attempt{guess: g}
	variants := q.Variants()
	if len(variants) == 1 && g.tool.Class == tools.Read && !g.Searches && !q.Has(things...) {
		variants = q.For(usual).TopicVariants()
	}
	for _, variant := range variants[:min(len(variants), MaxCalls+1)] {
		values := variant.For(usual)
		c := g.fill(values)
		if !slices.ContainsFunc(a.calls, func(other call) bool { return other.Equal(c.Request) }) {
			a.calls = append(a.calls, c)
		}
		a.left = append(a.left, values.Left()...)
		a.strange = values.Strange()
		a.lacking = g.lacking(c.Request)
		if name := vocabulary.doubtfulName(q, c.product, a.strange); name != "" {
			a.doubtful = name
		}
		if g.tool.Class == tools.Read && g.Group == tools.AboutProduct {
			a.left = append(a.left, vagueVersions(q, c.product)...)
		}
	}
	for _, run := range a.strange {
		if slices.ContainsFunc(q.Words[run.From:run.To], vocabulary.isCode) {
			a.left = append(a.left, run) // no card can ignore it
		}
	}
	return a
}

// fill makes an intent's call. The tool takes what it needs, and the product and its version are added here.
func (in intent) fill(q *question.Question) call {
	before := q.Left()
	c := call{Request: card.NewRequest(in.tool.Name, struct{}{})}
	if in.Fill != nil {
		c.Request = withoutEmpty(card.NewRequest(in.tool.Name, in.Fill(q)))
	}
	if argument := in.productArgument(); argument != "" {
		c.product = q.Take(question.Product)
		if c.product.Name != "" {
			c.Request = in.withProduct(c.Request, argument, c.product, q)
		}
	}

	left := q.Left()
	for _, v := range q.Values {
		isIt := func(other question.Value) bool { return other.Kind == v.Kind && other.From == v.From }
		isTakenHere := slices.ContainsFunc(before, isIt) || v.Kind == question.Topic
		if isTakenHere && !slices.ContainsFunc(left, isIt) {
			c.values = append(c.values, v)
		}
	}
	return c
}

func (in intent) withProduct(
	r card.Request,
	argument string,
	product question.Value,
	q *question.Question,
) card.Request {
	r = r.With(argument, product.Name)
	// In "the gateway, not CloudSync", the other product is set aside.
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Product && v.Negated })
	hasVersion := slices.ContainsFunc(q.All(question.Version), func(v question.Value) bool { return !v.Negated })
	q.CoverIf(func(v question.Value) bool {
		isCurrent := !v.Negated && rules.SameVersion(v.Name, product.Detail)
		return v.Kind == question.Version && (isCurrent || v.Negated && hasVersion)
	})
	if in.tool.Class != tools.Read || in.tool.InputSchema().Properties["version"] == nil {
		return r
	}
	if version := q.Take(question.Version).Name; version != "" {
		r = r.With("version", version)
	}
	return r
}

func argumentsOf(r card.Request) map[string]json.RawMessage {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(r.Arguments, &arguments) // it was encoded from a struct or a map
	return arguments
}

func withoutEmpty(r card.Request) card.Request {
	arguments := map[string]json.RawMessage{}
	maps.Copy(arguments, argumentsOf(r))
	maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == `""` })
	return card.NewRequest(r.Tool, arguments)
}

// lacking returns the required arguments that a request lacks. A form asks for all of them, but for its product.
func (in intent) lacking(r card.Request) []string {
	var required []string
	if in.tool.Class == tools.Read {
		required = slices.Clone(in.tool.InputSchema().Required)
	} else if in.needsProduct() {
		required = []string{in.productArgument()}
	}
	given := argumentsOf(r)
	if in.ProductOr != "" && given[in.ProductOr] == nil {
		required = append(required, in.productArgument())
	}
	return slices.DeleteFunc(required, func(name string) bool { return given[name] != nil })
}

func (a attempt) lacksProduct() bool {
	return slices.ContainsFunc(a.lacking, func(name string) bool { return slices.Contains(productArguments, name) })
}

// things are the kinds of value that a card can be about.
var things = []question.Kind{question.Product, question.Control, question.Vulnerability, question.Finding,
	question.Document}

// isAboutOneThing reports whether the answer is a card about something that the question names.
// That card shows the same whatever else the question says. A list does not, since any word may be a filter.
func (a attempt) isAboutOneThing() bool {
	return slices.ContainsFunc(
		a.calls[0].values,
		func(v question.Value) bool { return slices.Contains(things, v.Kind) },
	)
}

// usesAll reports whether the calls account for the whole question.
func (a attempt) usesAll() bool {
	hasStrange := len(a.strange) > 0 && !a.isAboutOneThing()
	return len(a.left) == 0 && len(a.lacking) == 0 && a.doubtful == "" && !hasStrange && len(a.calls) <= MaxCalls
}
