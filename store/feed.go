package store

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules/sbom"
)

// A Feed is one OSV ecosystem, KEV or EPSS, as it was last loaded.
type Feed struct {
	Name    string `json:"name"`
	Records int    `json:"records"`
	// Unreadable counts the records that were skipped. FirstUnreadable says what is wrong with the first.
	Unreadable      int    `json:"unreadable,omitempty"`
	FirstUnreadable string `json:"first_unreadable,omitempty"`
	// Newest is the date of its latest record, which reveals a stale mirror.
	Newest time.Time `json:"newest,omitzero"`
	// SyncedAt is when it was last loaded, or found to be unchanged. The sample data's feed has none.
	SyncedAt time.Time `json:"synced_at,omitzero"`
	// Ecosystems are those that its records name: for a distribution, its releases.
	Ecosystems []string `json:"ecosystems,omitempty"`
	// Format is the [sbom.AdvisoryFormat] that its rows were stored in.
	Format int `json:"format,omitempty"`
	// Load is the number under which its rows are stored.
	Load int `json:"-"`
}

// IsOSV reports whether the feed has advisories, rather than ratings of them.
func (f Feed) IsOSV() bool { return f.Name != sbom.KEV && f.Name != sbom.EPSS }

// IsCurrent reports whether the feed is loaded, and in the form that this release reads.
func (f Feed) IsCurrent() bool { return f.Format >= sbom.AdvisoryFormat }

// Feeds returns the feeds that syncs have put in force, by name, and the number of the last sync that changed one.
func (tx *Tx) Feeds() (all []Feed, lastSync int, err error) {
	all, lastSync, err = tx.FeedsWithSample()
	if err != nil {
		return nil, 0, err
	}
	return slices.DeleteFunc(all, Feed.IsSample), lastSync, nil
}

// FeedsWithSample is [Tx.Feeds] with the sample data's feed, if there is one. It is for matching components.
func (tx *Tx) FeedsWithSample() (all []Feed, lastSync int, err error) {
	const query = `SELECT content, load_id, sync FROM feeds ORDER BY name`
	var (
		f          Feed
		load, sync int
	)
	err = tx.each(query, nil, list(asJSON(&f), &load, &sync), func() {
		f.Load = load
		all = append(all, f)
		lastSync = max(lastSync, sync)
	})
	if err != nil {
		return nil, 0, fmt.Errorf("load feeds: %w", err)
	}
	return all, lastSync, nil
}

// FeedsInUse names the OSV feeds that the inventories after the given one need. It also returns the
// number to pass next time, so that no inventory is read twice. After an error, that is the given one.
func (tx *Tx) FeedsInUse(after int) (names []string, last int, err error) {
	last, err = queryValue[int](tx, `SELECT coalesce(max(id), 0) FROM inventories`)
	if err != nil {
		return nil, after, fmt.Errorf("find the last inventory: %w", err)
	}
	const query = `SELECT DISTINCT ecosystem FROM components WHERE inventory_id > $1`
	ecosystems, err := queryColumn[string](tx, query, after)
	if err != nil {
		return nil, after, fmt.Errorf("find the ecosystems in use: %w", err)
	}

	known := sbom.Feeds()
	for _, ecosystem := range ecosystems {
		if name := sbom.Feed(ecosystem); slices.Contains(known, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), last, nil
}

// PutInForce replaces the feed of that name with a staged one. Every stored SBOM must then be matched again.
func (tx *Tx) PutInForce(f Feed) error {
	// Syncs do not end in the order in which they began, so this takes a new number.
	sync, err := tx.nextNumber("sync")
	if err != nil {
		return err
	}
	if err := tx.saveFeed(f, sync); err != nil {
		return fmt.Errorf("put %s in force: %w", f.Name, err)
	}
	return nil
}

func (tx *Tx) saveFeed(f Feed, sync int) error {
	const upsert = `
		INSERT INTO feeds (name, load_id, sync, content) VALUES ($1, $2, $3, $4)
		ON CONFLICT (name) DO UPDATE SET load_id = $2, sync = $3, content = $4`
	return tx.exec(upsert, f.Name, f.Load, sync, asJSON(&f))
}

// UpdateFeed stores a change to a feed in force whose rows have not changed.
func (tx *Tx) UpdateFeed(f Feed) error {
	if err := tx.exec(`UPDATE feeds SET content = $2 WHERE name = $1`, f.Name, asJSON(&f)); err != nil {
		return fmt.Errorf("update %s: %w", f.Name, err)
	}
	return nil
}
