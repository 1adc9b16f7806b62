package card

import (
	"encoding/json"
	"time"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/assessment"
)

// A Layout makes cards.
type Layout struct {
	// Zone is where times are shown.
	Zone *time.Location
}

func (l Layout) date(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006") }

func (l Layout) moment(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006 15:04 MST") }

func (l Layout) footer(b assessment.Basis) Text {
	return Text{plain(dotted("Policy "+b.Policy, l.moment(b.AsOf)))}
}

// layouts holds the card of each tool.
var layouts = map[string]func(Layout, json.RawMessage) (Card, error){
	assessment.CheckReadiness:    from(Layout.readiness),
	assessment.GetAssessment:     from(Layout.assessment),
	assessment.GetStatus:         from(Layout.status),
	assessment.GetEvidenceStatus: from(Layout.evidence),
	assessment.GetBlockers:       from(Layout.blockers),
	assessment.GetProduct:        from(Layout.product),
	assessment.ListProducts:      from(Layout.products),
	assessment.ListAssessments:   from(Layout.assessments),
	assessment.ListBlockers:      from(Layout.allBlockers),
	assessment.SaveProduct:       from(Layout.change),
	assessment.CreateAssessment:  from(Layout.change),
	assessment.UpdateStatus:      from(Layout.change),
	assessment.ImportProducts:    from(Layout.imported),
}

func from[Result, Drawn any](draw func(Layout, Result) Drawn) func(Layout, json.RawMessage) (Drawn, error) {
	return func(l Layout, encoded json.RawMessage) (drawn Drawn, err error) {
		var result Result
		if err := json.Unmarshal(encoded, &result); err != nil {
			return drawn, err
		}
		return draw(l, result), nil
	}
}

// Call lays out a call's result, or its refusal.
func (l Layout) Call(call agent.Call) Card {
	if call.Refusal != nil {
		return refusal(call.Request, call.Refusal)
	}
	if draw := layouts[call.Tool]; draw != nil {
		if c, err := draw(l, call.Result); err == nil {
			return c
		}
	}
	c := Card{Title: call.Tool}
	c.add("", line(None, plain(Clip(string(call.Result), 2500))))
	return c
}

func refusal(request agent.Request, r *tools.Refusal) Card {
	c := Notice(Warning, r.Message)
	c.add("", each(r.Details, func(detail string) Line { return line(Bullet, plain(detail)) })...)
	c.add("Did you mean", each(r.Choices, func(choice tools.Choice) Line {
		pick := Action{Label: "This one", Intent: Intent{Calls: []agent.Request{request.With(r.Field, choice.ID)}}}
		return Line{Mark: Bullet, Text: Text{strong(choice.Name), plain(" · " + choice.ID)}, Actions: []Action{pick}}
	})...)
	return c
}

// Notice is a card of a sentence or two.
func Notice(mark Mark, text string) Card {
	return Card{Sections: []Section{{Lines: []Line{line(mark, plain(text))}}}}
}

func (l Layout) change(r assessment.Change) Card {
	c := l.readiness(r.Report)
	done := each(r.Done, func(summary string) Line { return line(Done, plain("You "+summary+".")) })
	if len(done) == 0 {
		done = []Line{line(None, plain("Nothing needed to change."))}
	}
	c.Sections = append([]Section{{Lines: done}}, c.Sections...)
	return c
}

func (l Layout) imported(r assessment.ImportReport) Card {
	c := Card{Mark: Done, Title: "Imported"}
	if r.DryRun {
		c = Card{Title: "Dry run: nothing was changed"}
	}
	bullet := func(text string) Line { return line(Bullet, plain(text)) }
	c.add("", line(None, plainf("%s created, %s updated, %s unchanged.", number(r.Created), number(r.Updated), number(r.Unchanged))))
	c.add("Updated", each(r.Changes, bullet)...)
	c.add("Columns not used (--map COLUMN=FIELD takes one)", each(r.UnusedColumns, bullet)...)
	c.add("Answers taken as unknown", each(r.Unclear, bullet)...)
	c.add("Rows that are not products", each(r.Skipped, bullet)...)
	return c
}
