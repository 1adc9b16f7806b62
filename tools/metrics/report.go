package metrics

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
)

// Request is the arguments of get_report and export_report.
type Request struct {
	From       string `json:"from" jsonschema:"The first day, as YYYY-MM-DD"`
	To         string `json:"to" jsonschema:"The last day, as YYYY-MM-DD"`
	Label      string `json:"label,omitempty" max:"500" jsonschema:"As NAME=VALUE"`
	NoFindings bool   `json:"no_findings,omitempty" jsonschema:"Leave out the counts of findings, which only reviewers see"`
}

// A Report is the result of get_report. A figure that is null is not known, or counts findings and was left out.
type Report struct {
	Figures
	Previous Figures `json:"previous"`
	Label    string  `json:"label,omitempty"`
	// HasFindings is set if the counts of findings are given. The report is then restricted.
	HasFindings bool `json:"has_findings"`
	// Trend has a step for each day, week, month, quarter or year of the period that has begun. TrendBy says which.
	Trend   []Step    `json:"trend"`
	TrendBy string    `json:"trend_by"`
	Zone    string    `json:"timezone"`
	AsOf    time.Time `json:"as_of"`

	request Request
}

// Figures are those of one period. What is a state, and not an event, is as it stood at the period's end.
type Figures struct {
	Period string `json:"period"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Closed is set once the period has ended. Until then, the figures are those up to now.
	Closed bool `json:"closed"`

	Opened    int `json:"opened"`
	SignedOff int `json:"signed_off"`
	// DaysToReady is of the assessments that first became READY in the period, and DaysToSignOff of those signed off.
	DaysToReady   Wait `json:"days_to_ready"`
	DaysToSignOff Wait `json:"days_to_sign_off"`

	// The reviews are security's tasks.
	ReviewsDone    *int `json:"reviews_done"`
	ReviewsInTime  *int `json:"reviews_in_time"`
	ReviewsOverdue *int `json:"reviews_overdue"`
	// ReviewsSince is set if the timing of tasks began during the period, so that earlier ones are not counted.
	ReviewsSince string `json:"reviews_since,omitempty"`

	FindingsOpened  *int `json:"findings_opened"`
	FindingsFixed   *int `json:"findings_fixed"`
	FindingsOverdue *int `json:"findings_overdue"`

	WaiversGranted int `json:"waivers_granted"`
	WaiversInForce int `json:"waivers_in_force"`

	// Products counts those in service, and ProductsLive those of them that had a live sign-off.
	Products     int `json:"products"`
	ProductsLive int `json:"products_live"`

	dates string
}

// A Step counts what happened in one part of a period.
type Step struct {
	Label     string `json:"label"`
	Opened    int    `json:"opened"`
	SignedOff int    `json:"signed_off"`
}

var getReport = tools.Define(tools.Tool[Request, Report]{
	Name: "get_report",
	Description: "How a past or current period went, beside the one before: assessments opened and signed off, " +
		"days taken, reviews done in time, findings, waivers and live sign-offs.",
	Class:      tools.Read,
	Audience:   tools.Members,
	Run:        report,
	Card:       reportCard,
	Forms:      []tools.Form{{Name: "report", Build: periodForm}},
	Help:       []tools.Help{{Ask: "report last quarter", Gives: "how a period went"}},
	Questions:  reportQuestions,
	AfterWrite: (*tools.Context).NoteBacklog,
})

func report(c *tools.Context, in Request) (Report, error) {
	p, err := parsePeriod(in.From, in.To, rules.DateOf(c.Now, c.Zone))
	if err != nil {
		return Report{}, err
	}
	labels, err := findLabels(c, in.Label)
	if err != nil {
		return Report{}, err
	}
	in.Label = labels.String()

	// A label can select one product, so even a count of findings is restricted.
	hasFindings := c.Caller.Role >= tools.Reviewer && !in.NoFindings
	if hasFindings {
		c.Restrict()
	}
	past, err := loadHistory(c, p, labels, hasFindings)
	if err != nil {
		return Report{}, err
	}
	tallies, err := store.Gather(c.Tx, []period{p, p.previous()}, past.count)
	if err != nil {
		return Report{}, err
	}
	current, previous := tallies[0], tallies[1]

	r := Report{
		Figures:     current.Figures,
		Previous:    previous.Figures,
		Label:       in.Label,
		HasFindings: hasFindings,
		Zone:        c.Zone.String(),
		AsOf:        c.Now,
		request:     in,
	}
	r.TrendBy, r.Trend = current.trend()
	return r, nil
}

// findLabels also finds a label that no product has any longer. It returns nil for an empty text.
func findLabels(c *tools.Context, typed string) (rules.Labels, error) {
	if typed == "" {
		return nil, nil
	}
	stored, err := c.PastLabels()
	if err != nil {
		return nil, err
	}
	return portfolio.FindLabels(typed, stored)
}

var labelField = card.Field{
	Name:      "label",
	Label:     "Only products with this label",
	Hint:      "As in Tier=1.",
	Optional:  true,
	MaxLength: 500,
}

func periodForm(c *tools.Context, _ tools.FormRequest) (card.Form, error) {
	usual := LastWhole("quarter", c.Now.In(c.Zone))
	return card.Form{
		Title:  "Report on a period",
		Submit: "Show",
		Fields: []card.Field{
			{Name: "from", Label: "First day", Kind: card.DateField, Initial: usual.From},
			{Name: "to", Label: "Last day", Kind: card.DateField, Initial: usual.To},
			labelField,
		},
	}, nil
}
