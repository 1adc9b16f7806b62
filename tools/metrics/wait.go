package metrics

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/portfolio"
)

// A Wait is how long assessments took from their opening to some point.
// OnTeam and OnSecurity leave out those that were opened before turns were recorded.
type Wait struct {
	Days
	OnTeam     Days `json:"waiting_on_team"`
	OnSecurity Days `json:"waiting_on_security"`
}

// Days sums up Count lengths of time, in calendar days to one decimal. The figures are null if there is none.
type Days struct {
	Count  int      `json:"count"`
	Median *float64 `json:"median"`
	// P90 is the shortest of the times that at least nine in ten did not exceed.
	P90 *float64 `json:"p90"`
}

// waits gathers the times of a [Wait].
type waits struct{ whole, onTeam, onSecurity []time.Duration }

// add takes the time of one assessment from opened to reached, and all of its turns.
func (w *waits) add(opened, reached time.Time, turns []store.TurnTime) {
	w.whole = append(w.whole, reached.Sub(opened))
	isRecorded := slices.ContainsFunc(turns, func(turn store.TurnTime) bool { return !turn.Since.After(opened) })
	if !isRecorded {
		return
	}
	w.onTeam = append(w.onTeam, waitedOn(rules.Team, turns, reached))
	w.onSecurity = append(w.onSecurity, waitedOn(rules.Security, turns, reached))
}

// waitedOn adds up a party's turns, as far as they were before a moment.
func waitedOn(party rules.Party, turns []store.TurnTime, before time.Time) time.Duration {
	var total time.Duration
	for _, turn := range turns {
		if turn.Party != party || turn.Since.After(before) {
			continue
		}
		if turn.Until.IsZero() || turn.Until.After(before) {
			turn.Until = before
		}
		total += turn.Until.Sub(turn.Since)
	}
	return total
}

func (w *waits) summary() Wait {
	return Wait{Days: summarize(w.whole), OnTeam: summarize(w.onTeam), OnSecurity: summarize(w.onSecurity)}
}

func summarize(times []time.Duration) Days {
	if len(times) == 0 {
		return Days{}
	}
	median := portfolio.Median(times) // this sorts them
	rank := (9*len(times) + 9) / 10
	return Days{Count: len(times), Median: portfolio.InDays(median), P90: portfolio.InDays(times[rank-1])}
}
