package metrics

import (
	"fmt"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// maxYears is the longest period.
const maxYears = 10

// A period is the days from first to last. Each is held as its midnight in UTC.
type period struct{ first, last time.Time }

// parsePeriod refuses a period that is backwards, too long, or has not begun by today.
func parsePeriod(from, to string, today time.Time) (period, error) {
	const format = "Write the date as YYYY-MM-DD."
	first, err := time.Parse(time.DateOnly, from)
	if err != nil {
		return period{}, tools.BadArgument("from", format)
	}
	last, err := time.Parse(time.DateOnly, to)
	if err != nil {
		return period{}, tools.BadArgument("to", format)
	}

	switch {
	case last.Before(first):
		return period{}, tools.BadArgument("to", "The last day is before the first.")
	case first.After(today):
		return period{}, tools.BadArgument("from", "That period has not begun.")
	case first.Year() < 2000:
		return period{}, tools.BadArgument("from", "A period begins in 2000 or later.")
	case !last.Before(first.AddDate(maxYears, 0, 0)):
		return period{}, tools.BadArgument("to", "A report covers at most %d years.", maxYears)
	}
	return period{first, last}, nil
}

var monthsIn = map[config.ReportPeriod]int{"month": 1, "quarter": 3, "year": 12}

// periodAround returns the week, month, quarter or year that has the day. A week begins on Monday.
func periodAround(unit config.ReportPeriod, day time.Time) period {
	months, ok := monthsIn[unit]
	if !ok {
		monday := day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
		return period{monday, monday.AddDate(0, 0, 6)}
	}
	first := day.AddDate(0, -int(day.Month()-1)%months, 1-day.Day())
	return period{first, first.AddDate(0, months, -1)}
}

// LastWhole asks for the last week, month, quarter or year that ended before the date of t.
func LastWhole(unit config.ReportPeriod, t time.Time) Request {
	return periodAround(unit, rules.DateOf(t, t.Location())).previous().request()
}

func (p period) request() Request {
	return Request{From: p.first.Format(time.DateOnly), To: p.last.Format(time.DateOnly)}
}

func (p period) dayAfter() time.Time { return p.last.AddDate(0, 0, 1) }

func (p period) days() int { return int(p.dayAfter().Sub(p.first) / rules.Day) }

// months returns 0 unless the period is whole months.
func (p period) months() int {
	after := p.dayAfter()
	if p.first.Day() != 1 || after.Day() != 1 {
		return 0
	}
	return 12*(after.Year()-p.first.Year()) + int(after.Month()-p.first.Month())
}

// previous ends just before p. It has as many months if p is whole months, and otherwise as many days.
func (p period) previous() period {
	last := p.first.AddDate(0, 0, -1)
	if months := p.months(); months > 0 {
		return period{p.first.AddDate(0, -months, 0), last}
	}
	return period{p.first.AddDate(0, 0, -p.days()), last}
}

// span returns the time that the period covers in a zone.
func (p period) span(zone *time.Location) store.Span {
	return store.Span{Since: rules.StartOf(p.first, zone), Until: rules.StartOf(p.dayAfter(), zone)}
}

// name is as short as the period allows: "2026", "Q4 2026", "November 2026", or else its dates.
func (p period) name() string {
	switch p {
	case periodAround("year", p.first):
		return p.first.Format("2006")
	case periodAround("quarter", p.first):
		return fmt.Sprintf("Q%d %d", (p.first.Month()+2)/3, p.first.Year())
	case periodAround("month", p.first):
		return p.first.Format("January 2006")
	default:
		return p.dates()
	}
}

func (p period) dates() string {
	const day = "2 Jan 2006"
	switch {
	case p.first.Equal(p.last):
		return p.last.Format(day)
	case p.first.Year() == p.last.Year():
		return p.first.Format("2 Jan") + " to " + p.last.Format(day)
	default:
		return p.first.Format(day) + " to " + p.last.Format(day)
	}
}

// A part is one step of a period's trend.
type part struct {
	period
	label string
}

// parts cuts the period into at most 20 days, weeks, months, quarters or years, and names that unit.
func (p period) parts() (unit config.ReportPeriod, parts []part) {
	switch days := p.days(); {
	case days <= 14:
		unit = "day"
	case days <= 62:
		unit = "week"
	case days <= 550:
		unit = "month"
	case days <= 4*366:
		unit = "quarter"
	default:
		unit = "year"
	}

	for day := p.first; !day.After(p.last); {
		next := part{period: period{day, day}, label: day.Format("2 Jan")}
		if unit != "day" {
			next.last = periodAround(unit, day).last
		}
		switch unit {
		case "month":
			next.label = day.Format("Jan 2006")
		case "quarter", "year":
			next.label = periodAround(unit, day).name()
		}
		parts = append(parts, next)
		day = next.dayAfter()
	}
	return unit, parts
}
