package question

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
)

// labelWords has the portfolio's labels under the words for them.
type labelWords struct {
	// whole has a name beside its value, as in "tier 1" and "Payments business unit".
	whole dictionary
	// values has each value alone, and names has each name alone.
	values, names dictionary
}

func labelValue(l rules.Label) Value {
	return Value{Kind: Label, Name: l.String(), Title: l.String(), Detail: l.Key().Name}
}

func (n Names) labelWords() labelWords {
	d := labelWords{whole: dictionary{}, values: dictionary{}, names: dictionary{}}
	seen := map[rules.Label]bool{}
	for _, l := range n.Labels {
		name, value := keyOf(l.Name), keyOf(l.Value)
		if seen[l.Key()] || name == "" || value == "" {
			continue
		}
		if d.names[name] == nil {
			d.names.add(name, labelValue(rules.Label{Name: l.Name}))
		}
		seen[l.Key()] = true

		v := labelValue(l)
		d.whole.add(name+value, v)
		d.whole.add(name+"is"+value, v)
		d.whole.add(value+name, v)
		switch {
		case strings.HasPrefix(value, name) && value != name: // Tier=Tier 1
			d.whole.add(value, v)
		case value == "yes" || value == "true": // "PCI products"
			d.values.add(name, v)
		case !isNumeric(value) && len(value) > 1:
			d.values.add(value, v)
		}
	}
	return d
}

const (
	// labelVerbs say that a label follows.
	labelVerbs = "label labelled labeled tag tagged"
	// listNouns are what a label can be said of.
	listNouns = "products apps applications assessments blockers findings ones portfolio report"
)

// labelAt finds a label that is unmistakable: it has its name, or stands where only a label would.
// A value alone counts nowhere else, since it may be a product, a package or an ordinary word.
func (r *Reader) labelAt(q Question, at int) Value {
	if q.Words[at].Is(labelVerbs) && at+1 < len(q.Words) {
		start := at + 1
		if q.Words[start].Is("as with") && start+1 < len(q.Words) {
			start++
		}
		found := longest(r.namedLabelAt(q, start), r.labels.values.at(q, start), typedLabelAt(q, start))
		product, _ := r.productAt(q, start)
		if q.Words[at].Is("label tag") && start == at+1 && product.Kind != "" && product.To >= found.To {
			return Value{} // "label Atlas as tier 1"
		}
		return found
	}

	alone := r.labels.values.at(q, at)
	isBeforeNoun := q.WordAt(alone.To).Is(listNouns) && !q.WordAt(alone.To).AfterMark
	if !isBeforeNoun || r.isGeneralWord(q, at, alone.To) {
		alone = Value{}
	}
	var unknown Value
	if q.isAboutList { // "blockers in the Billing unit" is not about the product Billing Service
		unknown = r.unknownLabelAt(q, at)
	}
	return longest(r.namedLabelAt(q, at), alone, unknown)
}

// namedLabelAt finds a name beside its value. There may be a colon between them.
func (r *Reader) namedLabelAt(q Question, at int) Value {
	name := r.labels.names.at(q, at)
	if name.Kind != "" && q.WordAt(name.To).AfterMark {
		q.Words = slices.Clone(q.Words)
		q.Words[name.To].AfterMark = !q.Words[name.To].afterSign
	}
	return r.labels.whole.at(q, at)
}

// possibleLabelAt finds a label in words that mean nothing else. That may be one that no product has,
// so that the tool can say so.
func (r *Reader) possibleLabelAt(q Question, at int) Value {
	found := longest(r.valueInPlaceAt(q, at), r.unknownLabelAt(q, at))
	if found.Kind == "" && q.isAboutList {
		return typedLabelAt(q, at)
	}
	return found
}

// valueInPlaceAt finds a value alone, where it says which part of a list is meant, or in a follow-up.
func (r *Reader) valueInPlaceAt(q Question, at int) Value {
	alone := r.labels.values.at(q, at)
	if alone.Kind == "" || r.isGeneralWord(q, at, alone.To) {
		return Value{}
	}
	before := q.WordAt(at - 1)
	if before.Is("the") {
		before = q.WordAt(at - 2)
	}
	isInList := q.isAboutList && before.Is("in for of within outside except")
	isTrait := q.isAboutList && before.Is("with without") && alone.Detail == rules.NameKey(q.Typed(at, alone.To))
	if isInList || isTrait || isFollowUp(q, at, alone.To) {
		return alone
	}
	return Value{}
}

// labelBeforeGuess returns a value alone, if the same words would otherwise be a poor guess at a product:
// they are part of several names, or the question asks for several products.
func (r *Reader) labelBeforeGuess(q Question, at int, partOfName Value) Value {
	isPoor := len(partOfName.Options) > 0 || q.Says("products, apps, applications, portfolio")
	if partOfName.Kind == "" || !isPoor {
		return Value{}
	}
	return r.valueInPlaceAt(q, at)
}

// readLabelNames reads a label's name as "label" in a question about a product, such as "what tier is Billing?".
func (r *Reader) readLabelNames(q *Question) {
	if !q.Has(Product) {
		return
	}
	for at := range q.Words {
		name := r.labels.names.at(*q, at)
		overlaps := func(v Value) bool { return v.From < name.To && at < v.To }
		isOrdinary := name.To == at+1 && r.language.IsCommon(q.Words[at].Text)
		if name.Kind == "" || isOrdinary {
			continue
		}
		// The name may also be part of some other product's.
		isGuess := func(v Value) bool { return v.Guessed && v.From >= at && v.To <= name.To }
		rest := Question{Values: slices.DeleteFunc(slices.Clone(q.Values), isGuess)}
		if !rest.Has(Product) || slices.ContainsFunc(rest.Values, overlaps) {
			continue
		}
		q.Values = rest.Values
		for i := at; i < name.To; i++ {
			q.Words[i].Text = "label"
			q.Words[i].Capital = false
		}
	}
}

func asksForList(q Question) bool {
	return slices.ContainsFunc(q.Words, func(w Word) bool { return w.Is(listNouns) }) || q.Says("what is blocked")
}

// isFollowUp reports whether the words from one position to another are all that is new, as in "and Retail?".
func isFollowUp(q Question, from, to int) bool {
	isMore := func(w Word) bool { return !w.Is("and what how about only just now in for the not") }
	return from > 0 && to == len(q.Words) && !slices.ContainsFunc(q.Words[:from], isMore)
}

// unknownLabelAt finds a label's name beside a number or a strange word, as in "tier 9" and "the Zephyr unit".
func (r *Reader) unknownLabelAt(q Question, at int) Value {
	name, valueAt := r.labels.names.at(q, at), 0
	end := name.To + 1
	if name.Kind != "" {
		valueAt = name.To
	} else if at+1 < len(q.Words) && !q.Words[at+1].AfterMark {
		name, valueAt = r.labels.names.at(q, at+1), at
		end = name.To
	}
	if name.Kind == "" || end > len(q.Words) ||
		q.Words[valueAt].AfterMark && valueAt > at && !q.Words[valueAt].afterSign {
		return Value{}
	}

	word := q.Words[valueAt]
	isOrdinaryName := name.To-at <= 2 && r.language.IsGeneral(name.Detail)
	isNumber := isNumeric(word.Text) && valueAt > at // "5 tier 1 products" has a count
	product, _ := r.productAt(q, valueAt)
	isTaken := product.Kind != "" && !product.Guessed || r.things.at(q, valueAt).Kind != ""
	isNamed := valueAt == at && r.namedLabelAt(q, at+1).Kind != ""
	if isOrdinaryName || isTaken || isNamed || !isNumber && !r.isStrangeWord(word) {
		return Value{}
	}

	v := labelValue(rules.Label{Name: strings.TrimSuffix(name.Name, "="), Value: word.asLabelValue()})
	v.To = end
	return v
}

// asLabelValue returns the word as it was typed, without a name that is joined to it.
func (w Word) asLabelValue() string {
	if _, value, ok := strings.Cut(w.chunk, "="); ok {
		return value
	}
	if strings.EqualFold(w.chunk, w.Text) {
		return w.chunk
	}
	return w.Text
}

// isStrangeWord reports whether a word is unknown, or is capitalised as a name is.
func (r *Reader) isStrangeWord(w Word) bool {
	return !r.language.IsCommon(w.Text) && !isNumeric(w.Text) || w.isTitle()
}

// typedLabelAt finds NAME=VALUE, typed with no space.
func typedLabelAt(q Question, at int) Value {
	chunk := q.Words[at].chunk
	label, err := rules.ParseLabel(chunk)
	if err != nil || q.isInsideChunk(at) {
		return Value{}
	}
	v := labelValue(label)
	v.To = min(at+len(spell.Words(chunk)), len(q.Words))
	return v
}

// isGeneralWord reports whether the words from one position to another are one that any question may have.
// Capitals set it apart, as in "IT products".
func (r *Reader) isGeneralWord(q Question, from, to int) bool {
	word := q.Words[from]
	isAcronym := len(word.chunk) > 1 && word.chunk == strings.ToUpper(word.chunk)
	isSetApart := (word.Capital || isAcronym) && q.Text != strings.ToUpper(q.Text)
	return to == from+1 && r.language.IsGeneral(word.Text) && !isSetApart
}

// longest returns the value that ends last. Of two that end together, it returns the first.
func longest(values ...Value) Value {
	return slices.MaxFunc(values, func(a, b Value) int { return a.To - b.To })
}
