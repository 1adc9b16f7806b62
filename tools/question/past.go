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
	if start.Kind == "" {
		return q.takeWholeYear(today)
	}
	end := q.takeEnd(start)
	from, to := parseDay(start.First), parseDay(cmp.Or(end.Last, q.Today))

	year, hasYear := 0, false
	if end.recurs() {
		year, hasYear = q.takeYear()
	}
	if hasYear && end.Last == "" {
		return formatDay(from.AddDate(year-from.Year(), 0, 0)), q.Today
	}
	if hasYear {
		to = lastDayIn(year, to)
	}

	isEndKnown := hasYear || !end.recurs() || end.Last == ""
	isBackwards := start.From == end.From && from.After(to) // as "between October and December 2025" is at first
	switch {
	case !isEndKnown:
		if start.recurs() {
			from = latestBy(today, from)
		}
		to = earliestFrom(from, to)
	case start.recurs() || isBackwards:
		from = latestBy(to, from)
	}
	return formatDay(from), formatDay(to)
}

// takeEnd takes the date after "to", if one follows start. Otherwise it returns start.
func (q *Question) takeEnd(start Value) Value {
	if !q.WordAt(start.To).Is("to through thru until till") {
		return start
	}
	end, ok := q.TakeIf(func(v Value) bool {
		return v.Kind == Date && !v.Negated && (v.From == start.To || v.From == start.To+1)
	})
	if !ok {
		return start
	}
	return end
}

func (q *Question) takeWholeYear(today time.Time) (first, last string) {
	if year, ok := q.takeYear(); ok {
		p := unitAround("year", today, year-today.Year(), 0)
		return formatDay(p.first), formatDay(p.last)
	}
	if q.Says("ytd, year to date") {
		return formatDay(unitAround("year", today, 0, 0).first), q.Today
	}
	return "", ""
}

// latestBy moves a day to the latest year in which it is not after limit.
func latestBy(limit, day time.Time) time.Time {
	day = day.AddDate(limit.Year()-day.Year(), 0, 0)
	if day.After(limit) {
		return day.AddDate(-1, 0, 0)
	}
	return day
}

// earliestFrom moves a period's last day to the earliest year in which it is not before its first.
func earliestFrom(first, last time.Time) time.Time {
	if moved := lastDayIn(first.Year(), last); !moved.Before(first) {
		return moved
	}
	return lastDayIn(first.Year()+1, last)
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
