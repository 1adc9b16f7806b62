package response

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// AnswerRequest is the arguments of answer_fix_request.
type AnswerRequest struct {
	VulnerabilityRef
	ProductID string `json:"product_id,omitempty" jsonschema:"By default, each of the caller's products that has yet to fix it"`
	Answer    string `json:"answer" enum:"fixing,fixed,not_affected,need_help"`
	Note      string `json:"note,omitempty" max:"500"`
}

// Answers is the result of answer_fix_request.
type Answers struct {
	Answer string `json:"answer"`
	// Progress has the products that were answered for.
	Progress Progress `json:"progress"`
}

var answerFixRequest = tools.Define(tools.Tool[AnswerRequest, Answers]{
	Name: "answer_fix_request",
	Description: "An owner answers the reviewers' request to fix a vulnerability. " +
		"The answer does not make it count as fixed.",
	Class: tools.Write,
	Run:   answer,
	Card:  answersCard,
	Forms: []tools.Form{{Name: answerFormName, Build: answerForm}},

	Questions: answerQuestions,
})

func answer(c *tools.Context, in AnswerRequest) (Answers, error) {
	v, err := in.load(c)
	if err != nil {
		return Answers{}, err
	}
	products, err := toAnswerFor(c, v, in.ProductID)
	if err != nil {
		return Answers{}, err
	}

	given := store.FixAnswer{Status: in.Answer, Given: c.Act(tools.OneLine(in.Note))}
	for i := range products {
		s := &products[i]
		if err := c.AnswerFixRequest(v.id, s.ProductID, given); err != nil {
			return Answers{}, err
		}
		if err := record(c, *s.Request, given.Given, fixAnswered{ID: v.id, Answer: in.Answer}); err != nil {
			return Answers{}, err
		}
		s.Request.Answer = &given
		s.State = s.state(c.Now)
	}
	slices.SortStableFunc(products, compareStandings)
	return Answers{Answer: in.Answer, Progress: progressOf(c, v, products, Query{})}, nil
}

// toAnswerFor returns the named product, or else the caller's own. It keeps only those that await a fix,
// and refuses if that leaves none.
func toAnswerFor(c *tools.Context, v vulnerability, productID string) ([]Standing, error) {
	products, err := surveyNamedOrOwn(c, v, productID)
	if err != nil {
		return nil, err
	}
	products = slices.DeleteFunc(products, func(s Standing) bool { return !s.awaitsFix() })
	if len(products) == 0 {
		return nil, tools.Refuse(tools.Conflict, "No request to fix %s is open there, so no answer is needed.", v.id)
	}
	return products, nil
}

func surveyNamedOrOwn(c *tools.Context, v vulnerability, productID string) ([]Standing, error) {
	if productID == "" || productID == everyProduct {
		return surveyOwn(c, v)
	}
	named, err := c.Load(tools.Contribute, "product_id", productID)
	if err != nil {
		return nil, err
	}
	current, err := c.Product(named.Product.ID) // an assessment's id may name an earlier version
	if err != nil {
		return nil, err
	}
	return surveySome(c, v, []rules.Facts{current})
}

// Preview implements [tools.Previewer].
func (a Answers) Preview(tense tools.Tense) []string {
	names := tools.Convert(a.Progress.Products, func(s Standing) string { return s.ProductName })
	event := fixAnswered{ID: a.Progress.ID, Answer: a.Answer}
	return []string{a.Progress.ID, event.Describe(tense).Summary + " for " + card.AndMore(names, a.Progress.Total)}
}

type fixAnswered struct {
	ID     string `json:"id"`
	Answer string `json:"answer"`
}

func (e fixAnswered) Describe(t tools.Tense) store.Event {
	summary := t.Verb("answered", "answer") + " “" + answerLabel(e.Answer) + "” on " + e.ID
	return store.Event{Action: "fix_request_answered", Kind: store.EventFinding, Summary: summary}
}
