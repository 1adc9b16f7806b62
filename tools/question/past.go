package question

import (
	"cmp"
	"slices"
	"time"
)

// TakePast takes a period of the past, and returns its first and last days as YYYY-MM-DD. They are empty if the
// question gives none, or one with no beginning. It reads what [Question.Take] does not: "October to December", "2026"
// and "year to date". A month or a quarter that has no year is the latest one that has begun.
func (q *Question) TakePast() (first, last string) {
	today := parseDay(q.Today)
	start := q.takeDate()
	end := start
	if start.Kind != "" && q.WordAt(start.To).Is("to through thru until till") {
		isNext := func(v Value) bool {
			return v.Kind == Date && !v.Negated && (v.From == start.To || v.From == start.To+1)
		}
		if next, ok := q.TakeIf(isNext); ok {
			end = next
		}
	}
	from, to := parseDay(start.First), parseDay(cmp.Or(end.Last, q.Today))

	year, hasYear := 0, false
	if start.Kind == "" || end.recurs() {
		year, hasYear = q.takeYear()
	}
	switch {
	case start.Kind == "" && hasYear:
		p := unitAround("year", today, year-today.Year(), 0)
		return formatDay(p.first), formatDay(p.last)
	case start.Kind == "" && q.Says("ytd, year to date"):
		return formatDay(unitAround("year", today, 0, 0).first), q.Today
	case from.IsZero():
		return "", ""
	case hasYear && end.Last == "":
		return formatDay(from.AddDate(year-from.Year(), 0, 0)), q.Today
	case hasYear:
		to = lastDayIn(year, to)
	}

	isEndKnown := hasYear || !end.recurs() || end.Last == ""
	if start.recurs() || start.From == end.From && from.After(to) { // "between October and December 2025"
		limit := today
		if isEndKnown {
			limit = to
		}
		from = from.AddDate(limit.Year()-from.Year(), 0, 0)
		if from.After(limit) {
			from = from.AddDate(-1, 0, 0)
		}
	}
	if !isEndKnown {
		to = lastDayIn(from.Year(), to)
		if to.Before(from) {
			to = lastDayIn(from.Year()+1, to)
		}
	}
	return formatDay(from), formatDay(to)
}

// takeDate leaves a date that has no beginning, such as "before June".
func (q *Question) takeDate() Value {
	v, _ := q.TakeIf(func(v Value) bool { return v.Kind == Date && !v.Negated && v.First != "" })
	return v
}

func (q *Question) takeYear() (year int, ok bool) {
	v, _ := q.TakeIf(func(v Value) bool {
		_, isYear := yearOf(v.Name)
		return v.Kind == Number && !v.Negated && isYear
	})
	return yearOf(v.Name)
}

// recurs reports whether a date names a month or a quarter, and no year.
func (v Value) recurs() bool {
	typed := Question{Words: Split(v.Title)}
	hasYear := slices.ContainsFunc(typed.Words, func(w Word) bool {
		_, isYear := yearOf(w.Text)
		return isYear
	})
	for at := range typed.Words {
		if _, length, _ := monthsAt(typed, at); length > 0 {
			return !hasYear
		}
	}
	return false
}

// lastDayIn moves the last day of a period to another year. The last day of February stays that.
func lastDayIn(year int, last time.Time) time.Time {
	return last.AddDate(0, 0, 1).AddDate(year-last.Year(), 0, 0).AddDate(0, 0, -1)
}

// parseDay returns the zero time for an empty text.
func parseDay(text string) time.Time {
	day, _ := time.Parse(time.DateOnly, text)
	return day
}
