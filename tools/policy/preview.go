package policy

import (
	"maps"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// WhatIf is the arguments of preview_requirements.
type WhatIf struct {
	ProductID string        `json:"product_id,omitempty" jsonschema:"By default the asker's one product, or none in particular"`
	Add       string        `json:"add,omitempty" jsonschema:"What it would have, such as AI or a mobile app"`
	Remove    string        `json:"remove,omitempty" jsonschema:"What it would no longer have"`
	Answers   rules.Answers `json:"answers,omitempty" jsonschema:"Or the answers that it would have, by question"`
}

// A Preview is what other answers would change. It gives no verdict, so that nobody can mistake it for the real one.
type Preview struct {
	// ProductVersion is empty if the question is about no product in particular.
	tools.ProductVersion
	Supposed []Supposed       `json:"supposed"`
	Added    []Need           `json:"would_add"`
	Removed  []Need           `json:"would_drop"`
	Asked    []rules.Question `json:"would_ask"`
	// Already is what the supposed answers ask for, and the product needs today too.
	Already []Need `json:"needed_already"`
	Policy  string `json:"policy"`
}

// Supposed is one supposed answer.
type Supposed struct {
	rules.Question
	Answer rules.Answer `json:"answer"`
	Was    rules.Answer `json:"was"`
}

var previewRequirements = tools.Define(tools.Tool[WhatIf, Preview]{
	Name: "preview_requirements",
	Description: "Which testing and evidence a product would need if it added or removed something. " +
		"Nothing is changed.",
	Class:     tools.Read,
	Audience:  tools.Members,
	Run:       preview,
	Card:      previewCard,
	Help:      []tools.Help{{Ask: "what if PRODUCT added AI?", Gives: "what that would need"}},
	Questions: previewQuestions,
})

func preview(c *tools.Context, in WhatIf) (Preview, error) {
	given, err := in.answers(c)
	if err != nil {
		return Preview{}, err
	}
	f, err := in.product(c)
	if err != nil {
		return Preview{}, err
	}

	oldAnswers := maps.Clone(f.Version.Answers)
	newAnswers := maps.Clone(f.Version.Answers)
	var supposed []Supposed
	for _, q := range c.Policy.Questions {
		answer, ok := given[q.Field]
		if !ok {
			continue
		}
		supposed = append(supposed, Supposed{Question: q, Answer: answer, Was: oldAnswers[q.Field]})
		newAnswers[q.Field] = answer
		if f.Product.ID == "" && q.Type == rules.YesOrNo { // with no product, it is compared with its opposite
			oldAnswers[q.Field] = rules.YesNo(answer != rules.Yes)
		}
	}

	before := evaluateWith(c, f, oldAnswers)
	shift := shiftBetween(before, evaluateWith(c, f, newAnswers))
	askedFor := without(evaluateWith(c, f, given).needs, evaluateWith(c, f, nil).needs, isSameNeed)
	notYetNeeded := without(askedFor, before.needs, isSameNeed)
	return Preview{
		ProductVersion: tools.ProductVersionOf(f),
		Supposed:       supposed,
		Added:          shift.Added,
		Removed:        shift.Removed,
		Asked:          shift.Asked,
		Already:        without(askedFor, notYetNeeded, isSameNeed),
		Policy:         c.Policy.Digest,
	}, nil
}

// product returns the named product, or else the caller's only one, or else empty facts.
func (in WhatIf) product(c *tools.Context) (rules.Facts, error) {
	if in.ProductID != "" {
		return c.Load(tools.View, "product_id", in.ProductID)
	}
	owned, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return rules.Facts{}, err
	}
	if len(owned) == 1 {
		return owned[0], nil
	}
	return rules.Facts{Version: rules.Version{Answers: rules.Answers{}}}, nil
}

// evaluateWith evaluates f as if it had these answers.
func evaluateWith(c *tools.Context, f rules.Facts, answers rules.Answers) evaluation {
	f.Version.Answers = answers
	return evaluate(c.Policy, f, c.Now)
}

func previewCard(_ card.Layout, r Preview) card.Card {
	c := card.Card{
		Mark:   card.Question,
		Title:  card.Join("What if", r.Title()),
		Footer: card.Text{card.Plain("Nothing has been changed. Policy " + r.Policy)},
	}
	if r.ProductID == "" {
		c.Subtitle = card.Text{card.Plain("For no product in particular. Name one to see what it has already.")}
	}

	c.Add("", card.Lines(r.Supposed, supposedLine)...)
	c.Add("It would also need", card.Lines(r.Added, needLine)...)
	c.Add("It would no longer need", card.Lines(r.Removed, needLine)...)
	c.Add("It would be asked", card.Lines(r.Asked, questionLine)...)
	if len(r.Added)+len(r.Removed)+len(r.Asked) == 0 {
		c.Add("", card.PlainLine("No requirement would change."))
	}
	c.Add("Needed already", card.Lines(r.Already, needLine)...)
	return c
}

func supposedLine(s Supposed) card.Line {
	line := card.NewLine(card.None, card.Plain(s.Text+" "), card.Strong(card.Words(s.Answer)))
	if s.Answer == s.Was {
		line.Text = append(line.Text, card.Plain(", as it is already"))
	}
	return line
}

func needLine(n Need) card.Line {
	line := card.NewLine(card.Bullet, card.Plain(n.Title))
	line.Note = card.Join("Why: "+n.Reason, strings.Join(n.Rules, ", "), describeTerms(n.Terms, n.Advisory))
	return line
}

func questionLine(q rules.Question) card.Line { return card.NewLine(card.Question, card.Plain(q.Text)) }
