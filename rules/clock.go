package rules

import "time"

// A Clock says whose turn it is in an assessment, and by when security must act. It is as it was last recorded.
// No verdict depends on it.
type Clock struct {
	// StartedAt is zero until the assessment's tasks have first been timed.
	StartedAt time.Time
	// Turn is empty unless the assessment is open.
	Turn Party
	// Due is when the most urgent of security's tasks is due. It is zero if there is none, or the clock is stopped.
	Due time.Time
}

// A RequestKind is what a team can ask security for.
type RequestKind string

// The kinds of request.
const (
	RequestReview RequestKind = "review"
	RequestHelp   RequestKind = "help"
)

// Words names the kind so that it can follow "ask for".
func (k RequestKind) Words() string {
	if k == RequestReview {
		return "a review"
	}
	return string(k)
}

// A Request is a team's wish for a review or for help. Its reason is restricted.
type Request struct {
	Kind  RequestKind `json:"kind"`
	Asked Act         `json:"asked"`
}

// OpenRequest returns what the team is still waiting for.
func (a *Assessment) OpenRequest() (r Request, isOpen bool) {
	if a == nil || a.Request.Kind == "" {
		return Request{}, false
	}
	return a.Request, a.Status.Open() || a.IsLive()
}

// AddWorkingDays returns the end of the nth working day after the day of t. Working days are Monday to Friday in zone.
func AddWorkingDays(t time.Time, n int, zone *time.Location) time.Time {
	day := DateOf(t, zone)
	for n > 0 {
		day = day.Add(Day)
		if isWorkingDay(day) {
			n--
		}
	}
	return StartOf(day.Add(Day), zone)
}

// WorkingDaysEnded counts the working days that have ended after from, and by to.
func WorkingDaysEnded(from, to time.Time, zone *time.Location) int {
	count := 0
	last := DateOf(to, zone)
	for day := DateOf(from, zone); day.Before(last); day = day.Add(Day) {
		if isWorkingDay(day) {
			count++
		}
	}
	return count
}

// The hours of a working day in which the bot sends what nobody's action has caused.
const (
	firstWorkingHour = 9
	lastWorkingHour  = 16
)

// InWorkingHours reports whether t is between 09:00 and 17:00 on a working day in zone.
func InWorkingHours(t time.Time, zone *time.Location) bool {
	local := t.In(zone)
	return isWorkingDay(local) && local.Hour() >= firstWorkingHour && local.Hour() <= lastWorkingHour
}

// DateOf returns t's date in zone, as a midnight in UTC, where every day is as long as the next.
func DateOf(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// StartOf returns the first moment of a date from [DateOf]. Where summer time skips midnight, that is an hour later.
func StartOf(date time.Time, zone *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if DateOf(start, zone).Before(date) {
		start = start.Add(time.Hour)
	}
	return start.UTC()
}

func isWorkingDay(date time.Time) bool {
	return date.Weekday() != time.Saturday && date.Weekday() != time.Sunday
}
