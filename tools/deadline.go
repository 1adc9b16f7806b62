package tools

import (
	"time"

	"prodsec/rules"
)

// ParseDeadline reads a time, or a date, which lasts to the end of that day in the configured time zone.
// The deadline must be in the future and, if longest is not zero, no further away than that.
func ParseDeadline(c *Context, field, text string, longest time.Duration) (time.Time, error) {
	start, deadline, ok := parseDayOrTime(text, c.Zone)
	if !ok {
		return time.Time{}, BadArgument(field, "Write a date as YYYY-MM-DD, or a time as in 2027-03-01T17:00:00Z.")
	}
	if !deadline.After(c.Now) {
		return time.Time{}, BadArgument(field, "That is in the past.")
	}
	if longest > 0 && start.Sub(c.Now) > longest {
		days := longest / rules.Day
		latest := c.Now.Add(longest).In(c.Zone).Format(time.DateOnly)
		return time.Time{}, BadArgument(field, "That is more than %d days away. The latest is %s.", days, latest)
	}
	return deadline.UTC().Truncate(time.Millisecond), nil
}

// parseDayOrTime returns when a day starts and ends. For a time, the two are the same.
func parseDayOrTime(text string, zone *time.Location) (start, end time.Time, ok bool) {
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return day, day.AddDate(0, 0, 1), true
	}
	moment, err := time.Parse(time.RFC3339, text)
	return moment, moment, err == nil
}

// FormatDeadline writes a deadline. A deadline at midnight is written as the end of the day before.
func FormatDeadline(deadline time.Time, zone *time.Location) string {
	local := deadline.In(zone)
	if hour, minute, second := local.Clock(); hour+minute+second == 0 {
		return "the end of " + local.Add(-time.Second).Format("2 Jan 2006")
	}
	return local.Format("2 Jan 2006 15:04 MST")
}
