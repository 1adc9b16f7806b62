package scan

import (
	"slices"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// Feeds are the feeds that something was matched with.
type Feeds []store.Feed

// Brief leaves out each feed's list of releases.
func (feeds Feeds) Brief() Feeds {
	return tools.Convert(feeds, func(f store.Feed) store.Feed {
		f.Ecosystems = nil
		return f
	})
}

// Has reports whether one of the feeds has this name.
func (feeds Feeds) Has(name string) bool { return feeds.find(name).Name != "" }

// HasOSV reports whether one of the feeds has real advisories. KEV and EPSS only rate them.
func (feeds Feeds) HasOSV() bool { return slices.ContainsFunc(feeds.synced(), store.Feed.IsOSV) }

// synced leaves out the sample data's feed.
func (feeds Feeds) synced() Feeds { return slices.DeleteFunc(slices.Clone(feeds), store.Feed.IsSample) }

// find returns the named feed. If there is none, it returns the zero Feed, which has no rows.
func (feeds Feeds) find(name string) store.Feed {
	for i := range feeds {
		if feeds[i].Name == name {
			return feeds[i]
		}
	}
	return store.Feed{}
}

// oldest returns the feed that was synced longest ago. There must be at least one.
func (feeds Feeds) oldest() store.Feed {
	return slices.MinFunc(feeds, func(a, b store.Feed) int { return a.SyncedAt.Compare(b.SyncedAt) })
}

// covers reports whether there are advisories for an ecosystem, which for a distribution is one release.
func (feeds Feeds) covers(ecosystem string) bool {
	feed := feeds.find(sbom.Feed(ecosystem))
	return slices.Contains(feed.Ecosystems, ecosystem)
}

// usedBy keeps KEV, EPSS and the feeds of the components' ecosystems.
func (feeds Feeds) usedBy(components []sbom.Component) Feeds {
	used := map[string]bool{sbom.KEV: true, sbom.EPSS: true}
	for _, c := range components {
		used[sbom.Feed(c.Ecosystem)] = true
	}
	return slices.DeleteFunc(slices.Clone(feeds), func(f store.Feed) bool { return !used[f.Name] })
}

// isOutOfDate reports whether a feed is known to lack advisories. Those that it has are still matched.
func isOutOfDate(f store.Feed) bool {
	if sbom.IsDistro(f.Name) && !f.IsCurrent() {
		return true // the first release did not store enough of a distribution's records to match them all
	}
	return sbom.HasStalled(f.Name, f.SyncedAt.Sub(f.Newest))
}

// addFeedHealth adds the faults that affect the report, and updates the date on which each of its feeds was synced.
// The stored dates may be old, because a sync that finds a feed unchanged matches no SBOM again.
func (r *Report) addFeedHealth(tx *store.Tx) error {
	inForce, _, err := tx.Feeds()
	if err != nil {
		return err
	}
	for i, used := range r.Advisories {
		if current := Feeds(inForce).find(used.Name); current.Name != "" {
			r.Advisories[i].SyncedAt = current.SyncedAt
		}
	}

	faults, err := tx.FeedFaults()
	if err != nil {
		return err
	}
	r.FeedFaults = slices.DeleteFunc(faults, func(fault store.FeedFault) bool { return !r.isAffectedBy(fault) })
	return nil
}

func (r *Report) isAffectedBy(fault store.FeedFault) bool {
	if used := r.Advisories.find(fault.Feed); used.Name != "" {
		return !fault.Absent || !used.IsCurrent()
	}
	if fault.Feed == sbom.KEV || fault.Feed == sbom.EPSS {
		return !fault.Absent
	}
	return slices.ContainsFunc(r.Gaps, func(g Gap) bool { return sbom.Feed(g.Ecosystem) == fault.Feed })
}
