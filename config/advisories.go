package config

import (
	"slices"
	"strings"

	"prodsec/rules/sbom"
	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

// Advisories says where advisories come from, and when.
type Advisories struct {
	// From is a folder or a mirror's address. Empty means the public addresses.
	From string
	// Ecosystems are the OSV files to load. Empty means all that can be matched.
	Ecosystems []string
	// Schedule is nil if they are loaded only on request.
	Schedule *Schedule
}

// ResolveSource is [Resolve] for what may be an address instead.
func ResolveSource(dir, from string) string {
	if strings.Contains(from, "://") {
		return from
	}
	return Resolve(dir, from)
}

func ecosystems(faults *strictyaml.Faults, entries []word) (names []string) {
	known := sbom.Feeds()
	for _, entry := range entries {
		if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, entry.Value) }); i < 0 {
			faults.Addf(entry.Line, "unknown ecosystem %q; %s", entry.Value, spell.Hint(entry.Value, known))
		} else if !slices.Contains(names, known[i]) {
			names = append(names, known[i])
		}
	}
	return names
}
