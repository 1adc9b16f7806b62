package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// A Result is what [Matcher.Match] found in a list of components.
type Result struct {
	// Components are in the order in which they were given, each with its Doubt. The caller must not change them.
	Components []sbom.Component
	// Findings has the most urgent first.
	Findings []rules.Finding
	// Feeds are KEV, EPSS and the feeds of the components' ecosystems, as far as they are loaded.
	Feeds Feeds
}

// NotAssessed returns the components that were not assessed, each with the reason as its Gap.
func (r Result) NotAssessed() []sbom.Component {
	return slices.AppendSeq([]sbom.Component{}, r.eachNotAssessed)
}

func (r Result) eachNotAssessed(yield func(sbom.Component) bool) {
	for _, c := range r.Components {
		if gap := r.gap(c); gap != "" && !yield(sbom.Component{Package: c.Package, Gap: gap}) {
			return
		}
	}
}

func (r Result) countAssessed() int {
	assessed := len(r.Components)
	for range r.eachNotAssessed {
		assessed--
	}
	return assessed
}

// Uncovered names, in order, the ecosystems of shipped components that have no current advisories,
// or whose matching stopped at [MaxFindings].
func (r Result) Uncovered() []string {
	var ecosystems []string
	for _, c := range r.Components {
		gap := r.gap(c)
		isUncovered := gap == sbom.NoAdvisories || gap == sbom.OutOfDate || gap == sbom.TooMany
		if !isUncovered || !c.IsInEcosystem() || c.Exemption == rules.NotShipped {
			continue
		}
		if !slices.Contains(ecosystems, c.Ecosystem) {
			ecosystems = append(ecosystems, c.Ecosystem)
		}
	}
	slices.Sort(ecosystems)
	return ecosystems
}

// gap says why c was not assessed. It is empty if c was assessed.
func (r Result) gap(c sbom.Component) sbom.Gap {
	switch {
	case c.Gap != "":
		return c.Gap
	case !r.Feeds.covers(c.Ecosystem):
		return sbom.NoAdvisories
	case isOutOfDate(r.Feeds.find(sbom.Feed(c.Ecosystem))):
		return sbom.OutOfDate
	default:
		return c.Doubt
	}
}
