package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A Schedule is a cron expression in a time zone.
//
// Its slots are times on that zone's wall clock, held as UTC times. So a time
// that daylight saving skips is due as soon as the clock has passed it, and a
// time that daylight saving repeats is a single slot.
type Schedule struct {
	spec string
	zone *time.Location
	cron cron.Schedule
}

// ParseSchedule reads five cron fields, or a descriptor such as @daily.
func ParseSchedule(spec string, zone *time.Location) (Schedule, error) {
	spec = strings.TrimSpace(spec)
	if strings.Contains(spec, "TZ=") {
		return Schedule{}, fmt.Errorf("schedule %q: give the zone as timezone, not in the schedule", spec)
	}
	if interval, ok := strings.CutPrefix(spec, "@every "); ok {
		if d, err := time.ParseDuration(interval); err == nil && d < time.Second {
			return Schedule{}, fmt.Errorf("schedule %q: the interval must be a second or more", spec)
		}
	}

	parsed, err := cron.ParseStandard(spec)
	if err != nil {
		return Schedule{}, fmt.Errorf("schedule %q: %w; weekdays at 09:00 is \"0 9 * * 1-5\"", spec, err)
	}
	if parsed.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Schedule{}, fmt.Errorf("schedule %q never comes due", spec)
	}
	return Schedule{spec: spec, zone: zone, cron: parsed}, nil
}

func weekdayMornings(zone *time.Location) Schedule {
	s, err := ParseSchedule("0 9 * * 1-5", zone)
	if err != nil {
		panic(err) // the expression is constant
	}
	return s
}

// Wall is what the zone's clock reads at t.
func (s Schedule) Wall(t time.Time) time.Time {
	_, offset := t.In(s.zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Due returns the latest slot that is after the wall time last, and not after now.
func (s Schedule) Due(last, now time.Time) (slot time.Time, due bool) {
	wall := s.Wall(now)
	for next := s.cron.Next(last.UTC()); !next.IsZero() && !next.After(wall); next = s.cron.Next(next) {
		slot, due = next, true
	}
	return slot, due
}

// Slot names a slot, the same for every schedule of the zone.
func (s Schedule) Slot(slot time.Time) string {
	return slot.Format(time.DateTime) + " " + s.zone.String()
}

func (s Schedule) String() string { return s.spec + " " + s.zone.String() }
