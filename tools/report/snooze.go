package report

import (
	"fmt"
	"time"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
)

// maxSnooze is the longest that a blocker can be kept out of digests at a time.
const maxSnooze = 30 * rules.Day

// SnoozeRequest is the arguments of snooze_blocker.
type SnoozeRequest struct {
	tools.AssessmentRef
	About  string `json:"about" jsonschema:"The blocker's about: its evidence type, service or question"`
	Until  string `json:"until" jsonschema:"The last day, as YYYY-MM-DD, at most 30 days away"`
	Reason string `json:"reason,omitempty" max:"500"`
}

var snoozeBlocker = tools.Define(tools.Tool[SnoozeRequest, edit.Change]{
	Name:        "snooze_blocker",
	Description: "Keep one blocker out of digests until a date. The verdict does not change.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Run:         snooze,
	Card:        edit.DoneCard,
	Forms:       []tools.Form{{Name: "snooze", Build: snoozeForm}},
	Questions:   snoozeQuestions,
})

func snooze(c *tools.Context, in SnoozeRequest) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "assessment_id", in.AssessmentID)
	if err != nil {
		return edit.Change{}, err
	}
	b, err := findBlocker(c, f, in.About)
	if err != nil {
		return edit.Change{}, err
	}
	if !maySnooze(c, b) {
		const text = "That is in security's queue, so only a reviewer may snooze it."
		return edit.Change{}, tools.Refuse(tools.Forbidden, text)
	}
	until, err := tools.ParseDeadline(c, "until", in.Until, maxSnooze)
	if err != nil {
		return edit.Change{}, err
	}

	if err := c.SetSnooze(snoozeKey(f, b), until); err != nil {
		return edit.Change{}, err
	}
	e := edit.New(c, f)
	event := snoozed{About: b.About, Text: b.Text, Until: until.In(c.Zone)}
	if err := e.Record(event, tools.OneLine(in.Reason)); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func findBlocker(c *tools.Context, f rules.Facts, about string) (rules.Blocker, error) {
	blockers, err := readiness.WithPatchDue(c, f, c.Policy.Evaluate(f, c.Now).Blockers)
	if err != nil {
		return rules.Blocker{}, err
	}
	var known []string
	for _, b := range blockers {
		if rules.Fold(b.About) == rules.Fold(about) {
			return b, nil
		}
		known = append(known, b.About)
	}
	return rules.Blocker{}, tools.BadArgument("about", "No blocker is about %q; %s", about, spell.Hint(about, known))
}

func maySnooze(c *tools.Context, b rules.Blocker) bool {
	return b.WaitingOn == rules.Team || c.Caller.Role >= tools.Reviewer
}

// snoozeKey identifies a snooze. It includes the kind, so a blocker that changes its kind is reported again.
func snoozeKey(f rules.Facts, b rules.Blocker) store.Snooze {
	return store.Snooze{AssessmentID: f.Assessment.ID, About: b.About, Kind: b.Kind}
}

type snoozed struct {
	About string `json:"about"`
	Text  string `json:"text"`
	// Until is in the configured time zone.
	Until time.Time `json:"until"`
}

func (e snoozed) Describe(t tools.Tense) store.Event {
	until := tools.FormatDeadline(e.Until, e.Until.Location())
	summary := t.Verb("snoozed", "snooze") + " “" + e.Text + "” in digests until " + until
	return store.Event{Action: "blocker_snoozed", Kind: store.EventSnooze, Subject: e.About, Summary: summary}
}

// snoozeForm offers the blockers that the caller may snooze.
func snoozeForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	products, err := snoozeProducts(c, in)
	if err != nil {
		return card.Form{}, err
	}
	var options []card.Option
	for _, f := range products {
		more, err := snoozeOptions(c, f)
		if err != nil {
			return card.Form{}, err
		}
		options = append(options, more...)
	}

	nextWeek := c.Now.In(c.Zone).AddDate(0, 0, 7).Format(time.DateOnly)
	limit := fmt.Sprintf("At most %d days from now.", maxSnooze/rules.Day)
	const intro = "It is left out of digests for a while. It still blocks, and the verdict does not change."
	return card.Form{
		Title:  "Snooze a blocker",
		Submit: "Snooze",
		Intro:  card.Text{card.Plain(intro)},
		Fields: []card.Field{
			{Name: "assessment_id|about", Label: "Blocker", Kind: card.ChoiceField, Options: options},
			{Name: "until", Label: "Last day", Kind: card.DateField, Initial: nextWeek, Hint: limit},
			{Name: "reason", Label: "Reason", Optional: true, MaxLength: 500},
		},
	}, nil
}

// snoozeProducts loads what the button is about. A digest's button is about several, which need not be the caller's.
func snoozeProducts(c *tools.Context, in tools.FormRequest) ([]rules.Facts, error) {
	if len(in.About) <= 1 {
		f, err := in.Load(c)
		if err != nil {
			return nil, err
		}
		return []rules.Facts{f}, nil
	}

	var products []rules.Facts
	for _, ref := range in.About {
		f, err := c.Load(tools.View, "product_id", ref)
		if err != nil {
			return nil, err
		}
		products = append(products, f)
	}
	return products, nil
}

func snoozeOptions(c *tools.Context, f rules.Facts) ([]card.Option, error) {
	if f.Assessment == nil || !c.IsInsider(f.Product) {
		return nil, nil
	}
	blockers, err := readiness.WithPatchDue(c, f, readiness.Actionable(f, c.Policy.Evaluate(f, c.Now)))
	if err != nil {
		return nil, err
	}
	var options []card.Option
	for _, b := range blockers {
		if maySnooze(c, b) {
			label := card.Clip(f.Product.Name, 25) + " · " + b.Text
			options = append(options, card.Option{Label: label, Value: f.Assessment.ID + "|" + b.About})
		}
	}
	return options, nil
}
