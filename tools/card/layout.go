package card

import (
	"time"
)

// A Layout holds the settings that cards are drawn with.
type Layout struct {
	// Zone is where times are shown.
	Zone *time.Location
	// NumberChoices is set by a door where a choice is made by typing its number.
	NumberChoices bool
}

// Date writes the day of t, as in "4 Jan 2027".
func (l Layout) Date(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006") }

// DateTime writes t to the minute, with its time zone.
func (l Layout) DateTime(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006 15:04 MST") }
