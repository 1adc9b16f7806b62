package intake

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/edit"
)

// Dismissal is the arguments of dismiss_contradiction.
type Dismissal struct {
	tools.ProductRef
	Field  string `json:"field" jsonschema:"The question whose no is contradicted, such as has_ai_ml"`
	Reason string `json:"reason" max:"500" jsonschema:"Why the no is right all the same"`
	Shown  string `json:"shown,omitempty" max:"64" jsonschema:"Set by the form: a digest of the signals that it showed"`
	tools.Seen
}

var dismissContradiction = tools.Define(tools.Tool[Dismissal, edit.Change]{
	Name: "dismiss_contradiction",
	Description: "Decide that a product's no stands, although its evidence speaks against it. " +
		"That holds for later versions too, until they have another signal.",
	Class:     tools.Approve,
	Run:       dismiss,
	Card:      edit.Card,
	Forms:     []tools.Form{{Name: clue.DismissForm, Build: dismissForm}},
	Then:      edit.ShowAssessment,
	Questions: dismissQuestions,
})

func dismiss(c *tools.Context, in Dismissal) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	reason := tools.OneLine(in.Reason)
	if reason == "" {
		return edit.Change{}, tools.BadArgument("reason", "Say why the answer stands.")
	}
	found, err := findOpen(c, f, in.Field)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Approve(c, in.Seen, f, bearsOnContradictions)
	if err != nil {
		return edit.Change{}, err
	}
	if in.Shown != "" && in.Shown != digestOfOpen(c.Policy, f) {
		const message = "Other signals have been found since this form opened. Look again."
		return edit.Change{}, tools.Refuse(tools.Stale, message)
	}

	decision := rules.Dismissal{Field: found.Field, Signals: found.Signals(), Decided: c.Act(reason)}
	if err := c.AddDismissal(&e.Facts, decision); err != nil {
		return edit.Change{}, err
	}
	question, _ := c.Policy.Question(found.Field)
	if err := e.Record(dismissed{Field: found.Field, Question: question.Text}, reason); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func findOpen(c *tools.Context, f rules.Facts, field string) (rules.Contradiction, error) {
	for _, found := range c.Policy.OpenContradictions(f) {
		if found.Field == rules.Fold(field) {
			return found, nil
		}
	}
	title := tools.ProductVersionOf(f).Title()
	refusal := tools.Refuse(tools.Conflict, "%s has no contradiction of %.60q to dismiss.", title, field)
	return rules.Contradiction{}, refusal.On("field")
}

// digestOfOpen tells when the signals have changed with no event, as when a file is read in the background.
func digestOfOpen(p *rules.Policy, f rules.Facts) string {
	signals := tools.Convert(p.OpenContradictions(f), rules.Contradiction.Signals)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", signals))
	return hex.EncodeToString(sum[:8])
}

func bearsOnContradictions(e store.Event) bool {
	kinds := []store.EventKind{store.EventEvidence, store.EventAnswers, store.EventVersion}
	return slices.Contains(kinds, e.Kind) || e.Action == contradictionFound
}

type dismissed struct {
	Field    string `json:"field"`
	Question string `json:"question"`
}

func (e dismissed) Describe(t tools.Tense) store.Event {
	summary := t.Verb("dismissed", "dismiss") + " the contradiction of the answer “no” to “" + e.Question + "”"
	return store.Event{Action: "contradiction_dismissed", Kind: store.EventAssessment, Summary: summary}
}

// dismissForm shows the sources of each contradiction that it offers. A button's topic names the one that it is for.
func dismissForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	open, _ := clue.Contradictions(c.Policy, f)
	if in.Topic != "" {
		open = slices.DeleteFunc(open, func(found clue.Contradiction) bool { return found.Field != in.Topic })
	}

	intro := tools.FormIntro(f, "")
	choice := card.Field{Name: "field", Label: "The answer that stands", Kind: card.ChoiceField}
	for _, found := range open {
		intro = append(intro, card.Strong("\n"+found.Question), card.Plain(" No, but:\n"+found.Sources()))
		choice.Options = append(choice.Options, card.Option{Label: found.Question, Value: found.Field})
	}
	if len(open) == 1 {
		choice.Initial = open[0].Field
	}
	reason := tools.ReasonField("Why the no is right. It holds for later versions, until they have another signal.")
	arguments := card.Args{
		"product_id": in.About[0],
		"seen":       tools.SeenOf(c, f.Product).Token,
		"shown":      digestOfOpen(c.Policy, f),
	}
	return card.Form{
		Title:     "Dismiss a contradiction",
		Submit:    "Dismiss",
		Intro:     intro,
		Arguments: arguments,
		Fields:    []card.Field{choice, reason},
	}, nil
}
