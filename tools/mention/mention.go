// Package mention finds the products, services and evidence types that a text names.
//
// [Find] reads a question. [Overlap] compares a name with looser text, such as a file's name.
package mention

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// Query is the arguments of find_mentions.
type Query struct {
	Words []string `json:"words" jsonschema:"A sentence, as spell.Words splits it"`
	// Common words have a meaning of their own. They name a product only as part of its name, or if nothing else does.
	Common []string `json:"common,omitempty"`
}

// Mentions are the names in a sentence, in order.
type Mentions struct {
	Mentions []Mention `json:"mentions"`
}

// Kind says what a mention names.
type Kind string

// The kinds of mention.
const (
	OfProduct  Kind = "product"
	OfService  Kind = "service"
	OfEvidence Kind = "evidence"
)

// A Mention is the words from From up to To.
type Mention struct {
	From int  `json:"from"`
	To   int  `json:"to"`
	Kind Kind `json:"kind"`
	// Ref is set if the words are the id of a product or an assessment. That id may not exist.
	Ref string `json:"ref,omitempty"`
	// Products are those that the words could mean, with the readiness of each.
	Products []readiness.Summary `json:"products,omitempty"`
	// Guessed is set if the words are only part of a name, or have a typo.
	Guessed bool `json:"guessed,omitempty"`
}

func (m Mention) isZero() bool    { return m.Kind == "" }
func (m Mention) isProduct() bool { return m.Kind == OfProduct }

// Find returns the mentions in a sentence. If no product is named, it tries again with the common words as names.
func Find(c *tools.Context, query Query) (Mentions, error) {
	f := &finder{Query: query, call: c, summaries: map[string]readiness.Summary{}}
	found, err := f.scan()
	if err != nil {
		return Mentions{}, err
	}
	if slices.ContainsFunc(found, Mention.isProduct) {
		return Mentions{Mentions: found}, nil
	}

	f.allowCommon = true
	found, err = f.scan()
	if err != nil {
		return Mentions{}, err
	}
	return Mentions{Mentions: found}, nil
}

// A finder searches one sentence.
type finder struct {
	Query
	call *tools.Context
	// allowCommon lets a common word be a product's whole name, in a place where a name is expected.
	allowCommon bool
	// names is loaded when it is first needed.
	names []productName
	// summaries is a cache by folded id, since a long text names one product many times.
	summaries map[string]readiness.Summary
}

// scan reads the sentence from left to right. It never returns nil.
func (f *finder) scan() ([]Mention, error) {
	found := []Mention{}
	floor := 0 // where the last mention ends
	for at := 0; at < len(f.Words); {
		m, err := f.mentionAt(at, floor)
		if err != nil {
			return nil, err
		}
		if m.isZero() {
			at++
			continue
		}
		found = append(found, m)
		floor = m.To
		at = m.To
	}
	return found, nil
}

// mentionAt returns the mention that includes word number at and starts no earlier than floor, or the zero Mention.
// An id wins over a name. A term wins over a guessed name, unless the name ends later.
func (f *finder) mentionAt(at, floor int) (Mention, error) {
	id, err := f.byID(at)
	if err != nil {
		return Mention{}, err
	}
	if !id.isZero() {
		return id, nil
	}

	name, err := f.byName(at, floor)
	if err != nil {
		return Mention{}, err
	}
	term := f.byTerm(at)
	isExactName := !name.isZero() && !name.Guessed
	if isExactName || term.isZero() || name.To > term.To {
		return name, nil
	}
	return term, nil
}

// summary returns the readiness of the product or assessment with this id.
func (f *finder) summary(id string) (readiness.Summary, error) {
	key := rules.Fold(id)
	if summary, ok := f.summaries[key]; ok {
		return summary, nil
	}

	load := f.call.Product
	if tools.AssessmentID.MatchString(id) {
		load = f.call.Assessment
	}
	facts, err := load(id)
	if err != nil {
		return readiness.Summary{}, err
	}
	summary := readiness.SummaryOf(facts, f.call.Policy.Evaluate(facts, f.call.Now))
	f.summaries[key] = summary
	return summary, nil
}
