package tools

import (
	"time"

	"prodsec/rules"
)

// ParseDeadline reads a time, or a date, which lasts to its end in the configured
// zone. It must lie ahead, and if longest is set, no further than that.
func ParseDeadline(c *Context, field, text string, longest time.Duration) (time.Time, error) {
	deadline, err := time.Parse(time.RFC3339, text)
	reach := deadline
	if day, dateErr := time.ParseInLocation(time.DateOnly, text, c.Zone); dateErr == nil {
		deadline, reach, err = day.AddDate(0, 0, 1), day, nil
	}
	switch {
	case err != nil:
		return deadline, BadArgument(field, "Write a date as YYYY-MM-DD, or a time as in 2027-03-01T17:00:00Z.")
	case !deadline.After(c.Now):
		return deadline, BadArgument(field, "That is in the past.")
	case longest > 0 && reach.Sub(c.Now) > longest:
		return deadline, BadArgument(field, "That is more than %d days away. The latest is %s.", longest/rules.Day, c.Now.Add(longest).In(c.Zone).Format(time.DateOnly))
	}
	return deadline.UTC().Truncate(time.Millisecond), nil
}

// Until words a deadline. One at midnight was given as the day before.
func Until(deadline time.Time, zone *time.Location) string {
	local := deadline.In(zone)
	if hour, minute, second := local.Clock(); hour+minute+second == 0 {
		return "the end of " + local.Add(-time.Second).Format("2 Jan 2006")
	}
	return local.Format("2 Jan 2006 15:04 MST")
}
