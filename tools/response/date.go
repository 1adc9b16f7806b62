package response

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

const dateFormName = "set_fix_date"

// DateRequest is the arguments of set_fix_date.
type DateRequest struct {
	VulnerabilityRef
	ProductID string `json:"product_id,omitempty" jsonschema:"By default, each product that was told and has yet to fix it"`
	Due       string `json:"due" jsonschema:"The new last day to fix it, as YYYY-MM-DD, or a time"`
	Note      string `json:"note,omitempty" max:"500" jsonschema:"What the owners should know"`
}

// DateSet is the result of set_fix_date.
type DateSet struct {
	Due time.Time `json:"due"`
	// Products names those whose date has changed.
	Products []string `json:"products"`
	Progress Progress `json:"progress"`
}

var setFixDate = tools.Define(tools.Tool[DateRequest, DateSet]{
	Name:        "set_fix_date",
	Description: "Change the date by which a product that was told must fix a vulnerability. Its owners hear once.",
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Run:         setDate,
	Card:        dateSetCard,
	Forms:       []tools.Form{{Name: dateFormName, Build: dateForm}},
	Questions:   dateQuestions,
})

func setDate(c *tools.Context, in DateRequest) (DateSet, error) {
	due, err := tools.ParseDeadline(c, "due", in.Due, maxFixTime)
	if err != nil {
		return DateSet{}, err
	}
	v, err := in.load(c)
	if err != nil {
		return DateSet{}, err
	}
	products, err := awaitingFix(c, v, in.ProductID)
	if err != nil {
		return DateSet{}, err
	}
	products = slices.DeleteFunc(products, func(s Standing) bool { return s.Request.Due.Equal(due) })

	round, err := c.NewRound()
	if err != nil {
		return DateSet{}, err
	}
	err = store.Together(c.Tx, products, func(s Standing) error {
		request := *s.Request
		request.Round = round
		request.Due = due
		request.Told = c.Act(tools.OneLine(in.Note))
		if err := c.RenewFixRequest(v.id, request); err != nil {
			return err
		}
		return record(c, request, request.Told, fixDateSet{ID: v.id, Due: due.In(c.Zone)})
	})
	if err != nil {
		return DateSet{}, err
	}
	if err := sendRound(c, v.id, round, products); err != nil {
		return DateSet{}, err
	}

	progress, err := follow(c, Query{VulnerabilityRef: in.VulnerabilityRef})
	if err != nil {
		return DateSet{}, err
	}
	names := tools.Convert(products, func(s Standing) string { return s.ProductName })
	return DateSet{Due: due.In(c.Zone), Products: names, Progress: progress}, nil
}

// awaitingFix returns the named product, or else all, if they were told and have yet to fix it. It refuses if none is.
func awaitingFix(c *tools.Context, v vulnerability, productID string) ([]Standing, error) {
	var (
		products []Standing
		err      error
	)
	if productID == "" || productID == everyProduct {
		products, err = surveyKnown(c, v)
	} else {
		products, err = surveyNamedOrOwn(c, v, productID)
	}
	if err != nil {
		return nil, err
	}
	products = slices.DeleteFunc(products, func(s Standing) bool { return !s.awaitsFix() })
	if len(products) == 0 {
		return nil, tools.Refuse(tools.Conflict, "No request to fix %s is open there, so it has no date.", v.id)
	}
	return products, nil
}

// Preview implements [tools.Previewer].
func (d DateSet) Preview(tense tools.Tense) []string {
	const named = 10
	if len(d.Products) == 0 {
		return nil
	}
	names := card.AndMore(d.Products[:min(len(d.Products), named)], len(d.Products))
	event := fixDateSet{ID: d.Progress.ID, Due: d.Due}
	return []string{d.Progress.ID, event.Describe(tense).Summary + ", for " + card.Clip(names, 500)}
}

type fixDateSet struct {
	ID string `json:"id"`
	// Due is in the configured time zone.
	Due time.Time `json:"due"`
}

func (e fixDateSet) Describe(t tools.Tense) store.Event {
	summary := t.Verb("moved", "move") + " the date to fix " + e.ID + " to " +
		tools.FormatDeadline(e.Due, e.Due.Location())
	return store.Event{Action: "fix_date_set", Kind: store.EventFinding, Summary: summary}
}

func dateSetCard(l card.Layout, d DateSet) card.Card {
	text := "That was the date already, so I sent no message."
	if len(d.Products) > 0 {
		text = "I am telling the owners of " + card.Count(len(d.Products), "product") + " that the date is now " +
			tools.FormatDeadline(d.Due, l.Zone) + "."
	}
	return ledBy(text, progressCard(l, d.Progress))
}

func dateButton(id string) card.Action {
	button := card.FormButton("Change the date", dateFormName)
	button.Intent.Topic = id
	return button
}

func dateForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	v, err := VulnerabilityRef{ID: idOf(in)}.load(c)
	if err != nil {
		return card.Form{}, err
	}
	products, err := awaitingFix(c, v, "")
	if err != nil {
		return card.Form{}, err
	}
	return card.Form{
		Title:     "Change the date",
		Submit:    "Change it",
		Intro:     card.Text{card.Strong(v.id), card.Plain("\nEach owner gets one message with the new date.")},
		Arguments: card.Args{"id": v.id},
		Fields:    []card.Field{productField(products), dueField, noteField},
	}, nil
}

// maxFixTime is how far away a date to fix a vulnerability can be.
const maxFixTime = 365 * rules.Day
