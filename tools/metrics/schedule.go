package metrics

import (
	"strings"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// ScheduleRequest is the arguments of schedule_report.
type ScheduleRequest struct {
	Channel string              `json:"channel" jsonschema:"The channel's id"`
	Period  config.ReportPeriod `json:"period" enum:"week,month,quarter,year,off"`
	Label   string              `json:"label,omitempty" max:"500" jsonschema:"As NAME=VALUE"`
}

// Scheduled is the result of schedule_report.
type Scheduled struct{ store.ReportSubscription }

var scheduleReport = tools.Define(tools.Tool[ScheduleRequest, Scheduled]{
	Name:        "schedule_report",
	Description: "Have a channel get the report after each week, month, quarter or year, or stop that.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Needs:       tools.Reviewer,
	Run:         schedule,
	Card:        scheduledCard,
	Forms:       []tools.Form{{Name: "schedule_report", Build: scheduleForm}},
	Help:        []tools.Help{{Ask: "/prodsec report on|off", Gives: "this channel's quarterly report"}},
	Questions:   scheduleQuestions,
})

func schedule(c *tools.Context, in ScheduleRequest) (Scheduled, error) {
	channel, err := rules.ParseChannel(in.Channel)
	if err != nil || strings.HasPrefix(channel, "#") {
		return Scheduled{}, tools.BadArgument("channel", "Give the channel's id, such as C024BE91L.")
	}
	subscription := store.ReportSubscription{Channel: channel, Period: in.Period}
	if in.Period != store.ReportsOff {
		labels, err := findLabels(c, in.Label)
		if err != nil {
			return Scheduled{}, err
		}
		subscription.Label = labels.String()
	}
	if err := c.SubscribeToReport(subscription); err != nil {
		return Scheduled{}, err
	}
	return Scheduled{subscription}, nil
}

// Preview implements [tools.Previewer].
func (s Scheduled) Preview(t tools.Tense) []string {
	if s.Period == store.ReportsOff {
		return []string{t.Verb("stopped", "stop") + " the reports in " + s.Channel}
	}
	return []string{t.Verb("scheduled", "schedule") + " " + s.words() + " in " + s.Channel}
}

func (s Scheduled) words() string {
	words := "the report on each " + string(s.Period)
	if s.Label != "" {
		words += " for products labelled " + s.Label
	}
	return words
}

func scheduledCard(_ card.Layout, s Scheduled) card.Card {
	outcome := " gets no scheduled report."
	if s.Period != store.ReportsOff {
		outcome = " gets " + s.words() + ", at 09:00 on the day after it ends. That leaves out the counts of findings."
	}
	var c card.Card
	c.Add("", card.NewLine(card.Done, card.Span{Text: s.Channel, Style: card.ChannelStyle}, card.Plain(outcome)))
	return c
}

func scheduleForm(*tools.Context, tools.FormRequest) (card.Form, error) {
	const hint = "Invite me to it. A channel has one report, so this takes the place of any that it has."
	periods := []card.Option{
		{Label: "Each week", Value: "week"},
		{Label: "Each month", Value: "month"},
		{Label: "Each quarter", Value: "quarter"},
		{Label: "Each year", Value: "year"},
		{Label: "Never", Value: string(store.ReportsOff)},
	}
	return card.Form{
		Title:  "Schedule the report",
		Submit: "Save",
		Fields: []card.Field{
			{Name: "channel", Label: "Channel", Kind: card.ChannelField, Hint: hint},
			{Name: "period", Label: "How often", Kind: card.ChoiceField, Options: periods, Initial: "quarter"},
			labelField,
		},
	}, nil
}
