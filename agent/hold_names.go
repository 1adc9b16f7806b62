package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
)

// named are the kinds of value that an argument can give in the asker's own words.
var named = []question.Kind{
	question.Product, question.Version, question.Person, question.Service, question.Evidence, question.Type,
	question.Environment, question.Label, question.Framework, question.Team,
}

// resolveNames replaces the asker's words for a value, such as part of a product's name, with the value's own name.
// In a write it replaces only the product, since any other text is to be stored as it was given.
func (l *loop) resolveNames(tool entry, given arguments) {
	values := slices.Concat(l.plan.Question.Values, l.plan.Question.Maybe)
	for name, value := range given {
		text, isText := value.(string)
		isProduct := name == productID || name == assessmentID
		if !isText || name == "query" || tool.Writes() && !isProduct {
			continue
		}
		i := slices.IndexFunc(values, func(v question.Value) bool {
			fits := v.Name != "" && slices.Contains(named, v.Kind) && isProduct == (v.Kind == question.Product)
			isPartOfName := isProduct && quotes(v.Title, text)
			return fits &&
				(isPartOfName || sameWords(text, v.Name) || sameWords(text, v.Title) || sameWords(text, v.Typed))
		})
		if i >= 0 {
			given[name] = values[i].Name
		}
	}
}

// checkProduct sees that a call is about a product that the asker means. A made-up id is often some other product's,
// so the tool would not refuse it.
func (l *loop) checkProduct(ref string) (fault string) {
	q := l.plan.Question
	values := slices.Concat(q.All(question.Product), q.Maybe)
	i := slices.IndexFunc(values, func(v question.Value) bool { return v.Name == ref })
	switch {
	case ref == "":
		return ""
	case i >= 0 && (values[i].Negated || mayBeOtherName(q, values[i]) || len(l.plan.Unknown) > 0):
		return "the question may not be about " + ref
	case i >= 0:
		return ""
	case quotes(l.Text, ref):
		return "" // the tool says so if it does not know the name
	case q.Has(question.Product) || len(l.plan.Unknown) > 0 || len(strangers(q)) > 0:
		return "the question does not name " + ref + ". Use the id or the name that is given with the question"
	case slices.ContainsFunc(l.earlier, isAbout(ref)) || quotes(l.resultText(l.made), ref):
		return ""
	default:
		return "nobody asked about " + ref
	}
}

func isAbout(id string) func(store.Turn) bool {
	return func(e store.Turn) bool { return slices.Contains(e.Products, id) || slices.Contains(e.Candidates, id) }
}

// mayBeOtherName reports whether a product's name has a stranger beside it, as in "CloudSync Lite".
func mayBeOtherName(q question.Question, product question.Value) bool {
	isStranger := func(at int) bool { return slices.Contains(strangers(q), q.WordAt(at)) }
	continues := !q.WordAt(product.To).AfterMark && !q.WordAt(product.To-1).Possessive
	isName := product.Typed != "" && !idPattern.MatchString(product.Typed)
	return isName &&
		(continues && isStranger(product.To) || !q.WordAt(product.From).AfterMark && isStranger(product.From-1))
}

// checkTexts sees that each text of a read comes from the question, the thread or a result.
// The words of a search are the model's own, since it may have to translate them.
func (l *loop) checkTexts(tool entry, given arguments) (fault string) {
	sources := append(l.earlierQuestions(), l.Text, l.resultText(l.made))
	for _, v := range l.plan.Question.Values {
		sources = append(sources, v.Name, v.Title)
	}
	calls, _, _ := l.agent.router.Expected(l.plan, tool.Name)
	for _, call := range calls {
		sources = append(sources, string(call.Arguments))
	}
	known := strings.Join(sources, "\n")

	for _, name := range slices.Sorted(maps.Keys(given)) {
		text, isText := given[name].(string)
		property, _ := tool.full.Function.Parameters.Properties.Get(name)
		isSearch := name == "query" && tool.Purpose != tools.ListsProducts
		isProduct := name == productID || name == assessmentID
		if isText && len(property.Enum) == 0 && !isSearch && !isProduct && !quotes(known, text) {
			return fmt.Sprintf("the question does not give the %s %.60q", name, text)
		}
	}
	return ""
}
