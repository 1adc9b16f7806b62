package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
)

// staleAfter is the age of advisories at which doctor calls them a fault.
const staleAfter = 7 * rules.Day

// examineAdvisories is given the OSV feeds that stored SBOMs use.
func (d *doctor) examineAdvisories(vitals store.Vitals, used []string) {
	const (
		name = "Advisories"
		fix  = "run prodsec advisories sync; if that fails, set another address under advisories in prodsec.yaml"
	)
	faults := d.feedFaults(vitals, used)
	switch {
	case len(faults) > 0:
		d.add(name, "", errors.New(strings.Join(faults, "; ")), fix)
	case len(vitals.Feeds) == 0:
		d.off(name, "none is loaded yet", "They are fetched when an SBOM first needs them.")
	default:
		detail := "synced on " + vitals.LastSync.In(d.config.Zone).Format(time.DateOnly)
		for _, feed := range vitals.Feeds {
			if feed.Unreadable > 0 { // which only its publisher can mend
				detail += fmt.Sprintf("; %d of %s's records could not be read", feed.Unreadable, feed.Name)
			}
		}
		d.add(name, detail, nil, "")
	}
}

func (d *doctor) feedFaults(vitals store.Vitals, used []string) (faults []string) {
	named := map[string]bool{}
	for _, fault := range vitals.FeedFaults {
		if !fault.Absent || slices.Contains(used, fault.Feed) {
			faults = append(faults, fault.Feed+" cannot be synced: "+fault.Cause)
			named[fault.Feed] = true
		}
	}
	for _, feed := range vitals.Feeds {
		named[feed.Name] = true
		switch age := d.Now().Sub(feed.SyncedAt); {
		case age > staleAfter:
			faults = append(faults, fmt.Sprintf("%s was synced %d days ago", feed.Name, age/rules.Day))
		case !feed.IsCurrent():
			faults = append(faults, feed.Name+" was loaded by an earlier release")
		}
	}
	for _, name := range used {
		if !named[name] {
			faults = append(faults, "stored SBOMs use "+name+", which has never been synced")
		}
	}
	return faults
}
