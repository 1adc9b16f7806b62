package report

import (
	_ "embed"

	"prodsec/tools"
)

var blockerListCues = tools.Cues{
	Topic: "all blockers", Examples: listBlockersExamples, Core: true,
	Sure:   "blocker, roadblock, blocked, blocking, stuck, stalled, waiting on security => waiting_on=security, waiting on ... teams => waiting_on=team, jammed, held up, holding ... up, on fire",
	Likely: "digest, attention, bottleneck",
}

var portfolioCues = tools.Cues{
	Topic: "the portfolio", Examples: summarizePortfolioExamples,
	Sure: "portfolio, summary, overview, average, on average, how old, per ... service => group_by=service, median, typically, how long ... take, time to ready, stats, statistics, metrics, breakdown, numbers, " +
		"big picture, how are we doing, by owner => group_by=owner, per owner => group_by=owner, which owner => group_by=owner, by service => group_by=service, " +
		"by ... evidence => group_by=missing_evidence, evidence ... most => group_by=missing_evidence, most ... missing => group_by=missing_evidence, " +
		"test ... most => group_by=service, by state, by status",
	Likely: "how many, overall, across, count, total",
}

var snoozeCues = tools.Cues{Sure: "snooze, mute, silence, hide"}

//go:embed examples/list_blockers.txt
var listBlockersExamples string

//go:embed examples/summarize_portfolio.txt
var summarizePortfolioExamples string
