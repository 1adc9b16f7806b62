package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"prodsec/rules/sbom"
	"prodsec/rules/spell"
	"prodsec/rules/strictyaml"
)

// Advisories says where advisories come from, and when. An address may hold a token, so never show it in full.
type Advisories struct {
	// From is a folder or a mirror's address, which has every feed.
	From string
	// OSV is the folder or address that has ECOSYSTEM/all.zip. KEV and EPSS are the path or address of one file each.
	// They take precedence over From.
	OSV, KEV, EPSS string
	// Ecosystems are the OSV files to load. Empty means those that SBOMs use.
	Ecosystems []string
	// Schedule is when serve syncs. If it is nil, each feed is synced once it is a day old, unless Manual is set.
	Schedule *Schedule
	Manual   bool
}

type advisoriesEntry struct {
	From       string `yaml:"from"`
	OSV        string `yaml:"osv"`
	KEV        string `yaml:"kev"`
	EPSS       string `yaml:"epss"`
	Ecosystems []word `yaml:"ecosystems"`
	Schedule   word   `yaml:"schedule"`
	Timezone   word   `yaml:"timezone"`
}

func parseAdvisories(faults *strictyaml.Faults, entry advisoriesEntry, defaultZone *time.Location) Advisories {
	a := Advisories{
		From:       entry.From,
		OSV:        entry.OSV,
		KEV:        entry.KEV,
		EPSS:       entry.EPSS,
		Ecosystems: parseEcosystems(faults, entry.Ecosystems),
		Manual:     strings.EqualFold(entry.Schedule.Value, "off"),
	}
	if entry.Schedule.Line > 0 && !a.Manual {
		zone := parseZone(faults, entry.Timezone, defaultZone)
		a.Schedule = new(scheduleOrDefault(faults, entry.Schedule, zone))
	}
	return a
}

// applyEnv lets the environment override each source. A path in a variable is relative to workDir,
// and a path in the settings file is relative to settingsDir.
func (a *Advisories) applyEnv(workDir, settingsDir string, env func(string) string) {
	source := func(variable, setting string) string {
		return cmp.Or(ResolveSource(workDir, env(variable)), ResolveSource(settingsDir, setting))
	}
	a.From = source("PRODSEC_ADVISORIES_FROM", a.From)
	a.OSV = source("PRODSEC_ADVISORIES_OSV", a.OSV)
	a.KEV = source("PRODSEC_ADVISORIES_KEV", a.KEV)
	a.EPSS = source("PRODSEC_ADVISORIES_EPSS", a.EPSS)
}

// ResolveSource is like [Resolve], but returns a URL unchanged.
func ResolveSource(dir, from string) string {
	if strings.Contains(from, "://") {
		return from
	}
	return Resolve(dir, from)
}

func parseEcosystems(faults *strictyaml.Faults, entries []word) []string {
	known := sbom.Feeds()
	var names []string
	for _, entry := range entries {
		i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, entry.Value) })
		if i < 0 {
			faults.Addf(entry.Line, "unknown ecosystem %q; %s", entry.Value, spell.Hint(entry.Value, known))
			continue
		}
		if !slices.Contains(names, known[i]) {
			names = append(names, known[i])
		}
	}
	return names
}
