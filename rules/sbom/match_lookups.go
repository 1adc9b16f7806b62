package sbom

// Lookups are what [Component.Match] asks of an index, so that the advisories of many components can be loaded at once.
type Lookups struct {
	Keys []string
	// Artifact, if set, is asked for when the keys have no advisories.
	Artifact string
}

// Lookups is for a component that has no Gap.
func (c Component) Lookups() Lookups {
	var index emptyIndex
	_, _ = c.matchInEcosystem(&index) // this index never fails
	return index.asked
}

// An emptyIndex has no advisories, and notes what it is asked for.
type emptyIndex struct{ asked Lookups }

func (x *emptyIndex) ByKey(key string) ([]Advisory, error) {
	x.asked.Keys = append(x.asked.Keys, key)
	return nil, nil
}

func (x *emptyIndex) ByArtifact(artifact string) ([]Advisory, error) {
	x.asked.Artifact = artifact
	return nil, nil
}
