package card

import (
	"time"
)

// A Layout makes cards.
type Layout struct {
	// Zone is where times are shown.
	Zone *time.Location
}

func (l Layout) Date(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006") }

func (l Layout) DateTime(t time.Time) string { return t.In(l.Zone).Format("2 Jan 2006 15:04 MST") }
