package scan

import (
	"slices"

	"prodsec/rules/sbom"
	"prodsec/store"
)

// An index is the [sbom.Index] of one stored feed. It keeps what it has loaded.
type index struct {
	byKey, byArtifact cache[[]sbom.Advisory]
}

func newIndex(tx *store.Tx, feed store.Feed) index {
	return index{
		byKey: newCache(func(keys []string) (map[string][]sbom.Advisory, error) {
			return tx.Advisories(feed.Load, keys)
		}),
		byArtifact: newCache(func(artifacts []string) (map[string][]sbom.Advisory, error) {
			return tx.AdvisoriesOfArtifacts(feed.Load, artifacts)
		}),
	}
}

func (x index) ByKey(key string) ([]sbom.Advisory, error) { return x.byKey.get(key) }

func (x index) ByArtifact(artifact string) ([]sbom.Advisory, error) {
	return x.byArtifact.get(artifact)
}

// preload loads what some components will ask for, in two queries at most.
func (x index) preload(lookups []sbom.Lookups) error {
	var keys []string
	for _, l := range lookups {
		keys = append(keys, l.Keys...)
	}
	if err := x.byKey.preload(keys); err != nil {
		return err
	}

	hasAdvisories := func(key string) bool { return len(x.byKey.values[key]) > 0 }
	var artifacts []string
	for _, l := range lookups {
		if l.Artifact != "" && !slices.ContainsFunc(l.Keys, hasAdvisories) {
			artifacts = append(artifacts, l.Artifact)
		}
	}
	return x.byArtifact.preload(artifacts)
}
