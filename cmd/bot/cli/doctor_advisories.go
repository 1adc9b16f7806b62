package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools/admin"
)

// maxAdvisoriesAge is the age after which doctor reports a feed as a problem.
const maxAdvisoriesAge = 7 * rules.Day

func (d *doctor) advisoriesCheck(state databaseState) admin.Check {
	const (
		name = "Advisories"
		fix  = "run prodsec advisories sync; if that fails, set another address under advisories in prodsec.yaml"
	)
	if problems := feedProblems(state, d.env.Now()); len(problems) > 0 {
		return admin.Failed(name, errors.New(strings.Join(problems, "; ")), fix)
	}
	if len(state.stats.Feeds) == 0 {
		return admin.Check{
			Name:   name,
			State:  admin.CheckOff,
			Detail: "none is loaded yet",
			Fix:    "They are fetched when an SBOM first needs them.",
		}
	}

	detail := "synced on " + state.stats.LastSync.In(d.config.Zone).Format(time.DateOnly)
	for _, feed := range state.stats.Feeds {
		// This is not a failure, because only the feed's publisher can fix it.
		if feed.Unreadable > 0 {
			detail += fmt.Sprintf("; %d of %s's records could not be read", feed.Unreadable, feed.Name)
		}
	}
	return admin.Passed(name, detail)
}

// feedProblems lists the feeds that fail, are out of date, or are needed and were never synced.
func feedProblems(state databaseState, now time.Time) []string {
	var problems []string
	seen := map[string]bool{}

	for _, fault := range state.stats.FeedFaults {
		if fault.Absent && !slices.Contains(state.usedFeeds, fault.Feed) {
			continue
		}
		seen[fault.Feed] = true
		problems = append(problems, fault.Feed+" cannot be synced: "+fault.Cause)
	}

	for _, feed := range state.stats.Feeds {
		seen[feed.Name] = true
		age := now.Sub(feed.SyncedAt)
		if age > maxAdvisoriesAge {
			problems = append(problems, fmt.Sprintf("%s was synced %d days ago", feed.Name, age/rules.Day))
		} else if !feed.IsCurrent() {
			problems = append(problems, feed.Name+" was loaded by an earlier release")
		}
	}

	for _, name := range state.usedFeeds {
		if !seen[name] {
			problems = append(problems, "stored SBOMs use "+name+", which has never been synced")
		}
	}
	return problems
}
