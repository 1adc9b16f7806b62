package route

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools/question"
)

// doubtfulName returns a product's name together with a word beside it, if that may make it the name of something
// else, as in "the payment gateway" and "CloudSync Lite". It also finds the stranger in "Billing or Zephyr".
func (v *vocabulary) doubtfulName(q question.Question, product question.Value, strange []question.Value) string {
	if product.Typed == "" {
		return "" // it comes from the thread
	}
	n := neighbours{vocabulary: v, q: q, product: product, name: spell.Words(product.Title), strange: strange}
	return cmp.Or(n.withWordBefore(), n.withWordAfter(), n.strangerInList())
}

// neighbours looks at the words around a product's name.
type neighbours struct {
	*vocabulary
	q       question.Question
	product question.Value
	name    []string
	strange []question.Value
}

func (n neighbours) isStrange(at int) bool {
	return slices.ContainsFunc(n.strange, func(run question.Value) bool { return run.From <= at && at < run.To })
}

// isName reports whether a strange word is capitalised, or is in some product's name.
func (n neighbours) isName(at int) bool {
	isInAName := slices.ContainsFunc(n.q.Maybe, func(m question.Value) bool { return m.From == at })
	return n.isStrange(at) && (n.q.Words[at].Capital || isInAName)
}

func (n neighbours) withWordBefore() string {
	first, at := n.q.Words[n.product.From], n.product.From-1
	if at < 0 || first.AfterMark {
		return ""
	}
	word := n.q.Words[at].Text
	_, isValue := n.q.ValueAt(at)
	isModifier := !isValue && !spell.IsStopWord(word) && (!n.isOrdinary(word) || n.q.WordAt(at-1).Is("the"))
	lacksStart := n.product.Guessed && !spells(first, n.name[0])
	// In "the customer portal", the name is only the noun.
	isNoun := len(n.name) == 1 && !first.Capital && n.q.WordAt(at-1).Is("the our my") && !n.q.Words[at].Possessive &&
		!n.q.Words[at].Is("new current latest whole same")
	if n.isName(at) || isModifier && (lacksStart || isNoun) {
		return n.q.Typed(at, n.product.To)
	}
	return ""
}

func (n neighbours) withWordAfter() string {
	last, at := n.q.Words[n.product.To-1], n.product.To
	if at == len(n.q.Words) || last.Possessive || n.q.Words[at].AfterMark {
		return ""
	}
	if next, ok := n.q.ValueAt(at); ok && continuesName(n.q, next) {
		return n.q.Typed(n.product.From, next.To)
	}
	lacksEnd := n.product.Guessed && !spells(last, n.name[len(n.name)-1])
	_, isValue := n.q.ValueAt(at)
	if n.isName(at) || lacksEnd && n.isStrange(at) || !isValue && n.q.Words[at].Is(editions) {
		return n.q.Typed(n.product.From, at+1)
	}
	return ""
}

// editions make a name that of another product, even in lower case.
const editions = "lite pro premium enterprise classic legacy mini max express desktop edge ios android"

const conjunctions = "and or vs versus"

func (n neighbours) strangerInList() string {
	for _, run := range n.strange {
		follows := run.From == n.product.To+1 && n.q.WordAt(n.product.To).Is(conjunctions)
		precedes := run.To == n.product.From-1 && n.q.WordAt(run.To).Is(conjunctions)
		if (follows || precedes) && (n.isName(run.From) || !n.IsCommon(n.q.Words[run.From].Text)) {
			return run.Typed
		}
	}
	return ""
}

// spells reports whether a word is a word of a name, or half of one.
func spells(word question.Word, nameWord string) bool {
	return strings.HasPrefix(nameWord, word.Text) || strings.HasSuffix(nameWord, word.Text) ||
		word.Text == nameWord+"s" || spell.IsTypo(word.Text, nameWord)
}

// continuesName reports whether a value right after a product's name may be more of that name, as in "Billing API".
func continuesName(q question.Question, next question.Value) bool {
	isFeature := next.Kind == question.Answer || next.Kind == question.Type
	return next.Kind == question.Product || isFeature && q.Words[next.From].Capital
}

// vagueVersions returns the words that point to some version of a product, and do not give its name.
// The card of the current version would pass for an answer.
func vagueVersions(q question.Question, product question.Value) []question.Value {
	const nouns = "version release"
	var found []question.Value
	for at, word := range q.Words {
		v, _ := q.ValueAt(at)
		isBeside := at == product.To || v.To+1 == product.From && q.WordAt(v.To).Is("of")
		switch {
		case product.Name == "" || v.Kind != "" && v.From != at:
		case word.Is("next upcoming future") && v.Kind == "" && q.WordAt(at+1).Is(nouns):
			found = append(found, question.Value{Typed: q.Typed(at, at+2)})
		case v.Kind == question.Number && !word.Is(quantifiers) && (isBeside || q.WordAt(at-1).Is(nouns)):
			found = append(found, v)
		}
	}
	return found
}

const quantifiers = "several multiple most least fewest more fewer less exactly only just a"

// isCode reports whether an unknown word is written as a package's name is, such as log4j or golang.org/x/net.
func (v *vocabulary) isCode(word question.Word) bool {
	return word.HasSymbols() && !v.IsCommon(word.Text)
}
