package question

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A period is the days from first to last, which a question gives in its words up to position to.
// The zero period is none.
type period struct {
	first, last time.Time
	to          int
}

func oneDay(day time.Time, to int) period { return period{day, day, to} }

// months returns n months, from the one that has the day.
func months(day time.Time, n, to int) period {
	first := day.AddDate(0, 0, 1-day.Day())
	return period{first, first.AddDate(0, n, -1), to}
}

// dateAt finds a date, with any word before it such as "before" or "by".
func dateAt(q Question, at int, today time.Time) Value {
	relation, from := relationAt(q, at)
	p := periodAt(q, from, today)
	if p.to == 0 {
		return Value{}
	}

	if slices.Contains([]string{"onwards", "onward"}, q.WordAt(p.to).Text) {
		relation = "since"
		p.to++
	}
	switch relation {
	case "before":
		p = period{last: p.first.AddDate(0, 0, -1), to: p.to}
	case "by":
		p.first = time.Time{}
	case "after":
		p = period{first: p.last.AddDate(0, 0, 1), to: p.to}
	case "since":
		p.last = time.Time{}
	case "between":
		end := periodAt(q, p.to+1, today)
		if end.to == 0 {
			return Value{}
		}
		p.last = end.last
		p.to = end.to
	}
	return Value{Kind: Date, First: formatDay(p.first), Last: formatDay(p.last), To: p.to}
}

func formatDay(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}

var relations = map[string]string{
	"before":        "before",
	"prior to":      "before",
	"earlier than":  "before",
	"ahead of":      "before",
	"sooner than":   "before",
	"by":            "by",
	"until":         "by",
	"till":          "by",
	"through":       "by",
	"up to":         "by",
	"no later than": "by",
	"on or before":  "by",
	"after":         "after",
	"later than":    "after",
	"beyond":        "after",
	"past":          "after",
	"since":         "since",
	"on or after":   "since",
	"between":       "between",
}

// relationAt returns the relation that begins at a position, if any, and the position after it.
func relationAt(q Question, at int) (relation string, next int) {
	for to := min(at+3, len(q.Words)); to > at; to-- {
		if relation, ok := relations[joinWords(q.Words[at:to], " ")]; ok {
			return relation, to
		}
	}
	return "", at
}

// periodAt reads a day, a week, a month, a quarter or a year.
func periodAt(q Question, at int, today time.Time) period {
	word := q.WordAt(at).Text
	switch {
	case word == "":
		return period{}
	case word == "the":
		return periodAt(q, at+1, today)
	case word == "end" && q.WordAt(at+1).Text == "of":
		return endOf(q, at+2, today)
	case word == "today":
		return oneDay(today, at+1)
	case word == "tomorrow":
		return oneDay(today.AddDate(0, 0, 1), at+1)
	case word == "yesterday":
		return oneDay(today.AddDate(0, 0, -1), at+1)
	}
	if year, ok := yearOf(
		q.Words[at].chunk,
	); ok &&
		(q.WordAt(at-1).Is("in during") || relations[q.WordAt(at-1).Text] != "") {
		return unitAround("year", today, year-today.Year(), at+1)
	}
	if day, err := time.Parse(time.DateOnly, q.Words[at].chunk); err == nil {
		return oneDay(day, endOfChunks(q, at, q.Words[at].chunk))
	}

	found := []period{
		countedAt(q, at, today),
		relativeAt(q, at, today),
		calendarAt(q, at, today),
		weekdayAt(q, at, today),
	}
	return slices.MaxFunc(found, func(a, b period) int { return a.to - b.to })
}

// endOf reads what follows "the end of". The end of a period includes its last day, so "before" it means "by" that day.
func endOf(q Question, at int, today time.Time) period {
	if q.WordAt(at).Text == "the" {
		at++
	}
	p := periodAt(q, at, today)
	if p.to == 0 {
		p = unitAround(q.WordAt(at).Text, today, 0, at+1)
	}
	if p.to == 0 {
		return period{}
	}
	p.first = p.last.AddDate(0, 0, 1)
	return p
}

var offsets = map[string]int{"this": 0, "next": 1, "coming": 1, "last": -1, "previous": -1, "current": 0}

// relativeAt reads "next month" and the like.
func relativeAt(q Question, at int, today time.Time) period {
	offset, ok := offsets[q.WordAt(at).Text]
	if !ok {
		return period{}
	}
	return unitAround(q.WordAt(at+1).Text, today, offset, at+2)
}

// unitAround returns the week, month, quarter or year that is offset of them from today's. A week begins on Monday.
func unitAround(unit string, today time.Time, offset, to int) period {
	month := months(today, 1, to).first
	switch unit {
	case "week":
		monday := today.AddDate(0, 0, 7*offset-(int(today.Weekday())+6)%7)
		return period{monday, monday.AddDate(0, 0, 6), to}
	case "month":
		return months(month.AddDate(0, offset, 0), 1, to)
	case "quarter":
		return months(month.AddDate(0, 3*offset-int(month.Month()-1)%3, 0), 3, to)
	case "year":
		return months(month.AddDate(offset, 1-int(month.Month()), 0), 12, to)
	default:
		return period{}
	}
}

var numberWords = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}

// countedAt reads "within two weeks", "next 30 days" and "3 days ago".
func countedAt(q Question, at int, today time.Time) period {
	isPast := slices.Contains([]string{"last", "past"}, q.WordAt(at).Text)
	isAhead := false
	for slices.Contains([]string{"in", "for", "within", "the", "next", "coming", "last", "past"}, q.WordAt(at).Text) {
		isPast = isPast || q.WordAt(at).Text == "last" || q.WordAt(at).Text == "past"
		isAhead = !isPast
		at++
	}
	n, ok := countOf(q.WordAt(at).Text)
	unit := strings.TrimSuffix(q.WordAt(at+1).Text, "s")
	days, isDays := map[string]int{"day": 1, "week": 7, "fortnight": 14}[unit]
	if !ok || !isDays && unit != "month" {
		return period{}
	}

	shifted := func(sign int) time.Time {
		if isDays {
			return today.AddDate(0, 0, sign*n*days)
		}
		return today.AddDate(0, sign*n, 0)
	}
	switch {
	case q.WordAt(at+2).Text == "ago":
		return oneDay(shifted(-1), at+3)
	case isPast:
		return period{shifted(-1), today, at + 2}
	case isAhead:
		return period{today, shifted(1), at + 2}
	default:
		return period{}
	}
}

func countOf(word string) (int, bool) {
	if word == "a" {
		return 1, true
	}
	if n := slices.Index(numberWords, word); n > 0 {
		return n, true
	}
	n, err := strconv.Atoi(word)
	return n, err == nil && n < 1000
}

// weekdayAt reads "Friday" as the coming one, and "next Friday" as that of next week.
func weekdayAt(q Question, at int, today time.Time) period {
	offset, isRelative := offsets[q.WordAt(at).Text]
	if isRelative {
		at++
	}
	first := today
	if offset != 0 {
		first = unitAround("week", today, offset, at).first
	}
	for i := range 7 {
		if day := first.AddDate(0, 0, i); strings.EqualFold(day.Weekday().String(), q.WordAt(at).Text) {
			return oneDay(day, at+1)
		}
	}
	return period{}
}

// calendarAt reads "March", "March 15", "15th of March" and "Q2", each with an optional year.
// With no year, it is the next such date, unless one has passed in the last two months.
func calendarAt(q Question, at int, today time.Time) period {
	day, hasDay := dayOfMonth(q.WordAt(at).Text)
	hasDay = hasDay && !q.WordAt(at+1).Is("quarter")
	if hasDay {
		at++
		if q.WordAt(at).Text == "of" {
			at++
		}
	}
	name := q.WordAt(at).Text
	month, length, to := monthsAt(q, at)
	if length == 0 {
		return period{}
	}
	if next, ok := dayOfMonth(q.WordAt(to).Text); ok && !hasDay {
		day, hasDay = next, true
		to++
	}
	year, hasYear := yearOf(q.WordAt(to).Text)
	followsPreposition := relations[q.WordAt(at-1).Text] != "" || q.WordAt(at-1).Is("in for from to report")
	if name == "may" && !hasDay && !hasYear && !followsPreposition {
		return period{}
	}

	first := time.Date(today.Year()-1, month, 1, 0, 0, 0, 0, time.UTC)
	for first.AddDate(0, length+1, 0).Before(today) {
		first = first.AddDate(1, 0, 0)
	}
	if hasYear {
		first = first.AddDate(year-first.Year(), 0, 0)
		to++
	}
	if !hasDay {
		return months(first, length, to)
	}
	if date := first.AddDate(0, 0, day-1); date.Month() == month {
		return oneDay(date, to)
	}
	return period{}
}

var ordinals = []string{"first 1st", "second 2nd", "third 3rd", "fourth 4th"}

// monthsAt reads the name of a month or a quarter. It returns its first month, how many months it has, and the
// position after it.
func monthsAt(q Question, at int) (first time.Month, length, to int) {
	word := q.WordAt(at).Text
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, word); quarter >= 0 {
		return time.Month(3*quarter + 1), 3, at + 1
	}
	if quarter := slices.IndexFunc(ordinals, q.WordAt(at).Is); quarter >= 0 && q.WordAt(at+1).Is("quarter") {
		return time.Month(3*quarter + 1), 3, at + 2
	}
	for month := time.January; month <= time.December; month++ {
		if name := strings.ToLower(month.String()); word == name || word == name[:3] {
			return month, 1, at + 1
		}
	}
	return 0, 0, 0
}

func dayOfMonth(word string) (int, bool) {
	day, err := strconv.Atoi(strings.TrimRight(word, "stndrh"))
	return day, err == nil && day >= 1 && day <= 31
}

func yearOf(word string) (int, bool) {
	year, err := strconv.Atoi(word)
	return year, err == nil && year >= 2000 && year < 2200
}
