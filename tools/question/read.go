package question

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

// A Language knows the ordinary words of questions.
type Language interface {
	// IsCommon reports whether a word is too ordinary to be a name by itself.
	IsCommon(word string) bool
	// IsGeneral reports whether a word is found in questions of many kinds.
	IsGeneral(word string) bool
	// Correct returns the word that a typo stands for, or else the word itself.
	Correct(word string) string
}

// A Reader finds the values in texts.
type Reader struct {
	language Language
	today    time.Time
	products []productName
	// things and features are the names of the portfolio and the policy. A phrase such as "mobile app" may be in both.
	things, features dictionary
	// people has each owner under each word of their name.
	people    dictionary
	mentioned []rules.Person
	labels    labelWords
	// onlyReviews gives [Value.OnlyReviews].
	onlyReviews func(rules.Person) bool
}

// NewReader returns a reader that knows these names.
func NewReader(names Names, language Language) *Reader {
	r := &Reader{
		language:  language,
		today:     time.Date(names.Now.Year(), names.Now.Month(), names.Now.Day(), 0, 0, 0, 0, time.UTC),
		things:    names.things(),
		features:  names.features(),
		people:    names.peopleByWord(),
		mentioned: names.Mentioned,
		labels:    names.labelWords(),
	}
	r.onlyReviews = names.onlyReviews
	for _, p := range names.Products {
		r.products = append(r.products, newProductName(p))
	}
	return r
}

// Read finds a text's values. Where several begin at one word, the longest counts.
func (r *Reader) Read(text string) Question {
	q := r.find(Question{Text: text, Today: formatDay(r.today), Words: Split(text)})
	r.readLabelNames(&q)
	if r.correctTypos(q) {
		q.Values, q.Maybe = nil, nil
		q = r.find(q)
	}
	q.Values = attachNegations(q)
	q.Values = joinAlternatives(q)
	return q
}

func (r *Reader) find(q Question) Question {
	q.isAboutList = asksForList(q)
	for at := 0; at < len(q.Words); {
		product, isSure := r.productAt(q, at)
		var maybe Value
		if !isSure {
			product, maybe = Value{}, product
		}
		v := r.valueAt(q, at, product)
		if v.Kind == "" {
			v = r.possibleLabelAt(q, at)
		}
		if maybe.Kind != "" && maybe.To >= v.To {
			q.Maybe = append(q.Maybe, q.located(maybe, at))
		}
		if v.Kind == "" {
			at++
			continue
		}
		v = q.located(v, at)
		startsRequest := strings.EqualFold(v.Typed, "need") && (at == 0 || q.Words[at].AfterMark)
		if v.Kind == idiom || startsRequest { // "need a list of them" has lost its "I"
			q.spend(v)
		} else {
			q.Values = append(q.Values, v)
		}
		at = v.To
	}
	return q
}

// valueAt returns the longest value that begins at a word, or the zero Value. Of two as long, the earlier below wins.
func (r *Reader) valueAt(q Question, at int, product Value) Value {
	first, second := r.things, r.features
	if followsHaving(q, at) {
		first, second = second, first
	}
	var wholeName, partOfName Value
	if product.Guessed {
		partOfName = product
	} else {
		wholeName = product
	}

	var owner Value
	if standsAsOwner(q, at) {
		owner = r.personAt(q, at) // a name may also be a month or a state, as June and Green are
	}

	label := r.labelAt(q, at)
	if wholeName.To == label.To && q.WordAt(label.To).Is("products apps applications") {
		wholeName = Value{} // in "the Payments products", the word is no one product's name
	}

	return longest(
		r.idAt(q, at),
		wholeName,
		first.at(q, at),
		second.at(q, at),
		owner,
		dateAt(q, at, r.today),
		commonPhrases().at(q, at),
		r.personAt(q, at),
		label,
		r.labelBeforeGuess(q, at, partOfName),
		partOfName,
		numberAt(q, at),
		namedVersionAt(q, at),
	)
}

// located completes a value that begins at a word.
func (q Question) located(v Value, at int) Value {
	v.From = at
	v.Typed = typed(q.Words[at:v.To])
	if v.Title == "" {
		v.Title = v.Typed
	}
	v.Options = slices.Clone(v.Options)
	for i := range v.Options {
		v.Options[i].From = v.From
		v.Options[i].To = v.To
		v.Options[i].Typed = v.Typed
	}
	return v
}

// correctTypos corrects the words that are in no value, and reports whether it has changed one.
// It leaves a capitalised word alone, since that may be an unknown name, and so a word such as "log4j-core".
func (r *Reader) correctTypos(q Question) (changed bool) {
	for i, word := range q.Words {
		_, inValue := q.ValueAt(i)
		if inValue || word.Capital || !strings.EqualFold(word.chunk, word.Text) {
			continue
		}
		q.Words[i].Text = r.language.Correct(word.Text)
		changed = changed || q.Words[i].Text != word.Text
	}
	return changed
}

const having = "has have having with without no got use uses using include includes ship ships offer offers " +
	"add added adds adding expose exposes exposing grew gained gains gets had to lack lacks drop dropped removed"

// followsHaving tells "products with a mobile app", which is about an answer, from "the mobile apps".
func followsHaving(q Question, at int) bool {
	before := q.WordAt(at - 1)
	hasVerb := slices.ContainsFunc(q.Words[:at], func(w Word) bool { return w.Is(having) && !w.Is("to no") })
	return before.Is(having) || before.Is("a an any no") && (hasVerb || q.WordAt(at-2).Is(having))
}

// standsAsOwner reports whether a word stands where only an owner's name would.
func standsAsOwner(q Question, at int) bool {
	followsOwnedBy := q.WordAt(at-2).Is("owned managed") && q.WordAt(at-1).Is("by")
	return q.Words[at].Possessive || followsOwnedBy || q.WordAt(at+1).Is("own owns") && q.Words[at].Capital
}

// personAt finds an owner by one word of their name. An ordinary word, such as "will", counts only where a name fits.
func (r *Reader) personAt(q Question, at int) Value {
	word := q.Words[at]
	fitsName := word.Capital || word.Possessive || q.WordAt(at-1).Is("by does")
	if r.language.IsGeneral(word.Text) && !fitsName {
		return Value{}
	}
	return oneOf(r.people[word.Text], at+1)
}
