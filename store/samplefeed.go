package store

import (
	"fmt"

	"prodsec/rules/sbom"
)

// AddSampleFeed stores fictional advisories as the feed [sbom.Sample]. It is no sync, so [Tx.Feeds] leaves it out.
func (tx *Tx) AddSampleFeed(advisories []sbom.Advisory) error {
	load, err := tx.addLoad(noSync)
	if err != nil {
		return err
	}
	if err := tx.AddAdvisories(load, advisories...); err != nil {
		return err
	}

	feed := Feed{
		Name:       sbom.Sample,
		Records:    len(advisories),
		Ecosystems: []string{sbom.Sample},
		Format:     sbom.AdvisoryFormat,
		Load:       load,
	}
	if err := tx.saveFeed(feed, noSync); err != nil {
		return fmt.Errorf("add the sample's advisories: %w", err)
	}
	return nil
}

// noSync is lower than the number of any sync.
const noSync = 0

// IsSample reports whether the feed is the fictional one of [Tx.AddSampleFeed].
func (f Feed) IsSample() bool { return f.Name == sbom.Sample }
