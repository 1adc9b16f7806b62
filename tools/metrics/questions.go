package metrics

import (
	_ "embed"
	"time"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/get_report.txt
	reportExamples string
	//go:embed examples/schedule_report.txt
	scheduleExamples string
)

var (
	reportQuestions = []tools.Question{
		{Topic: "the report on a period", Examples: reportExamples, Fill: fillReport},
	}
	scheduleQuestions = []tools.Question{
		{Topic: "schedule the report", Examples: scheduleExamples, Form: "schedule_report", Fill: fillSchedule},
	}
)

func fillReport(q *question.Question) any {
	// A report names no product, so it answers "how many did we sign off?", and not "what did we sign off?".
	if q.Says("how, number, share, percent, percentage, median, percentile, report, get done") {
		q.CoverStates(
			question.Open, question.Assessed, question.Started, question.Ready, question.SignedOff, question.Complete,
			question.Waived, question.Overdue, question.OnTeam, question.OnSecurity)
	}
	if q.Says("which, who, whose, list") || q.HasState(question.Due) {
		return struct{}{}
	}

	var in Request
	in.From, in.To = q.TakePast()
	if today, err := time.Parse(time.DateOnly, q.Today); err == nil && in.From == "" && q.Says("report") {
		in = LastWhole(unitIn(q), today)
	}
	in.Label = q.TakeLabels()
	return in
}

// unitIn returns the length of period that the question speaks of. By default that is a quarter.
func unitIn(q *question.Question) config.ReportPeriod {
	switch {
	case q.Says("week, weekly, weeks"):
		return "week"
	case q.Says("month, monthly, months"):
		return "month"
	case q.Says("year, yearly, annual, annually"):
		return "year"
	default:
		return "quarter"
	}
}

func fillSchedule(q *question.Question) any {
	period := unitIn(q)
	if q.Says("stop, off, cancel, unsubscribe, disable, unschedule, pause, longer, anymore, more") {
		period = store.ReportsOff
		q.Cover(question.Negation)
		q.CoverStates(question.Cancelled)
	}
	return card.Args{"channel": q.Take(question.Channel).Name, "period": string(period), "label": q.TakeLabels()}
}
