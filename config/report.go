package config

import (
	"cmp"
	"time"

	"prodsec/rules"
	"prodsec/rules/strictyaml"
)

// A ReportPeriod is how much time a scheduled report covers: a week, a month, a quarter or a year.
type ReportPeriod string

// reportSchedules post a report on the morning after its period has ended.
var reportSchedules = map[ReportPeriod]string{
	"week":    "0 9 * * 1",
	"month":   "0 9 1 * *",
	"quarter": "0 9 1 1,4,7,10 *",
	"year":    "0 9 1 1 *",
}

// Schedule returns the period's usual schedule. It reports false if there is no such period.
func (p ReportPeriod) Schedule(zone *time.Location) (Schedule, bool) {
	s, err := ParseSchedule(reportSchedules[p], zone)
	return s, err == nil
}

// A Report is one channel's scheduled report. Each slot gets the last period that has ended by then.
type Report struct {
	Channel  string
	Period   ReportPeriod
	Label    string
	Schedule Schedule
}

type reportEntry struct {
	Channel  string       `yaml:"channel"`
	Period   ReportPeriod `yaml:"period"`
	Label    string       `yaml:"label"`
	Schedule word         `yaml:"schedule"`
}

func parseReport(faults *strictyaml.Faults, entry strictyaml.Located[reportEntry], zone *time.Location) Report {
	const needsChannel = `a report needs a channel: an id such as C024BE91L, or a name in quotes such as "#security"`
	channel, err := rules.ParseChannel(entry.Value.Channel)
	if err != nil {
		faults.Addf(entry.Line, needsChannel)
	}
	r := Report{Channel: channel, Period: cmp.Or(entry.Value.Period, "quarter"), Label: entry.Value.Label}
	if r.Label != "" {
		if _, err := rules.ParseLabels(r.Label); err != nil {
			faults.Addf(entry.Line, "%v", err)
		}
	}

	usual, ok := r.Period.Schedule(zone)
	if !ok {
		faults.Addf(entry.Line, "a report's period is week, month, quarter or year, and not %q", r.Period)
	}
	r.Schedule = usual
	if entry.Value.Schedule.Line != 0 {
		r.Schedule = scheduleOrDefault(faults, entry.Value.Schedule, zone)
	}
	return r
}
