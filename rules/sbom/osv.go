package sbom

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"prodsec/rules/lazyregexp"
)

type osvRecord struct {
	ID        string       `json:"id"`
	Modified  string       `json:"modified"`
	Withdrawn string       `json:"withdrawn"`
	Aliases   []string     `json:"aliases"`
	Upstream  []string     `json:"upstream"`
	Related   []string     `json:"related"`
	Summary   string       `json:"summary"`
	Details   string       `json:"details"`
	Severity  []osvRating  `json:"severity"`
	Affected  []osvPackage `json:"affected"`
	Database  osvSpecific  `json:"database_specific"`
}

type osvPackage struct {
	Package   struct{ Ecosystem, Name string }
	Severity  []osvRating
	Versions  []string
	Ranges    []osvRange
	Ecosystem osvSpecific `json:"ecosystem_specific"`
	Database  osvSpecific `json:"database_specific"`
}

type osvRange struct {
	Type   string
	Events []Event
}

// osvSpecific has the fields that the schema lets each publisher define.
type osvSpecific struct {
	Severity scalar `json:"severity"`
	// Urgency is Debian's, Priority is in Ubuntu's older records, and Informational is RustSec's.
	Urgency       scalar `json:"urgency"`
	Priority      scalar `json:"ubuntu_priority"`
	Informational scalar `json:"informational"`
	// Binaries are the packages that are built from it, which each publisher writes in its own way.
	Binaries json.RawMessage `json:"binaries"`
	// CVEsMap has the CVEs of an Ubuntu notice that affect one release.
	CVEsMap struct {
		CVEs []struct {
			ID       string
			Severity []osvRating
		}
	} `json:"cves_map"`
}

// ReadOSV reads one record, and returns an advisory for each package that it names in the feed's ecosystem.
// It returns none for a withdrawn record, or for an erratum that is not about security.
func ReadOSV(feed string, content []byte) (all []Advisory, modified time.Time, err error) {
	var r osvRecord
	if err := json.Unmarshal(content, &r); err != nil {
		return nil, time.Time{}, err
	}
	if r.ID == "" {
		return nil, time.Time{}, errors.New("it has no id")
	}
	modified, _ = time.Parse(time.RFC3339, r.Modified) // a missing date only makes the feed look older

	shared := r.sharedFields(feed)
	onlyFixesBugs := notSecurityErratum.MatchString(r.ID) && len(shared.Upstream) == 0
	if r.Withdrawn != "" || onlyFixesBugs {
		return nil, modified, nil
	}
	return r.advisories(feed, shared), modified, nil
}

// advisories returns one advisory for each package, even if the record lists a package several times.
func (r osvRecord) advisories(feed string, shared Advisory) []Advisory {
	if distros[feed].listsLibraries {
		r.Affected = append(r.Affected, r.libraries()...)
	}

	var all []Advisory
	positions := map[string]int{}
	for _, p := range r.Affected {
		ecosystem := advisoryEcosystem(p.Package.Ecosystem)
		if Feed(ecosystem) != feed {
			continue
		}
		if IsDistro(feed) && debugPackage.MatchString(p.Package.Name) {
			continue
		}

		key := PackageKey(ecosystem, p.Package.Name)
		if _, seen := positions[key]; !seen {
			positions[key] = len(all)
			all = append(all, r.advisory(shared, ecosystem, p))
		}
		all[positions[key]].addVersions(p)
	}

	if feed == ubuntu {
		for i := range all {
			all[i].preferFixes()
		}
	}
	if len(all) > 0 {
		all[0].FallbackRatings = r.fallbackRatings(all[0])
	}
	return all
}

var (
	notSecurityErratum = lazyregexp.New(`^(?:(?:AL|RH|RL|RX)[BE]A|(?:open)?SUSE-[RFO]U|MGAA)-`)
	// debugPackage matches packages of debug symbols. They are half of Red Hat's feed and have no running code.
	debugPackage = lazyregexp.New(`-debug(?:info|source)(?:-|$)`)
	cveID        = lazyregexp.New(`(?:^|-)(CVE-\d{4}-\d+)$`)
)

// cveIn returns the CVE that an id is or ends in, as DEBIAN-CVE-2024-2511 does, or "".
func cveIn(id string) string {
	if parts := cveID.FindStringSubmatch(id); parts != nil {
		return parts[1]
	}
	return ""
}

func cvesIn(lists ...[]string) (cves []string) {
	for _, id := range slices.Concat(lists...) {
		if cve := cveIn(id); cve != "" {
			cves = append(cves, cve)
		}
	}
	return Union(cves)
}

// libraries returns an entry for each library among the fixed binaries of a SUSE record.
func (r osvRecord) libraries() []osvPackage {
	var all []osvPackage
	for _, source := range r.Affected {
		var lists []map[string]string
		if err := json.Unmarshal(source.Ecosystem.Binaries, &lists); err != nil {
			continue // the source package is still matched
		}
		for _, versions := range lists {
			for _, name := range slices.Sorted(maps.Keys(versions)) {
				if !strings.HasPrefix(name, "lib") || name == source.Package.Name {
					continue
				}
				events := []Event{{Introduced: lowestVersion}, {Fixed: versions[name]}}
				library := source
				library.Package.Name = name
				library.Ranges = []osvRange{{Events: events}}
				all = append(all, library)
			}
		}
	}
	return all
}

// sharedFields returns the fields that all the record's advisories have in common.
func (r osvRecord) sharedFields(feed string) Advisory {
	a := Advisory{IDs: []string{printable(r.ID)}, Summary: printable(cmp.Or(r.Summary, r.Details))}
	d, isDistro := distros[feed]
	if !isDistro {
		a.IDs = append(a.IDs, printables(r.Aliases)...)
		a.Upstream = printables(r.Upstream)
		return a
	}

	// Older errata list what they fix as aliases, although those are different vulnerabilities.
	named := slices.Concat(r.Aliases, r.Upstream)
	cves := cvesIn([]string{r.ID}, named)
	if len(cves) == 0 && d.relatedCVEs {
		cves = cvesIn(r.Related)
	}
	others := slices.DeleteFunc(named, func(id string) bool { return cveIn(id) != "" })
	a.Upstream = printables(Union(cves, others))
	if d.packaging == rpm {
		a.Streams = printables(streamsIn(r.Summary))
	}
	return a
}

func (r osvRecord) advisory(a Advisory, ecosystem string, p osvPackage) Advisory {
	a.Ecosystem = printable(ecosystem)
	a.Name = printable(p.Package.Name)
	ratings := slices.Concat(r.Severity, p.Severity)
	if inRelease := p.Database.CVEsMap.CVEs; len(inRelease) > 0 {
		a.Upstream = nil
		for _, cve := range inRelease {
			a.Upstream = append(a.Upstream, printable(cve.ID))
			ratings = append(ratings, cve.Severity...)
		}
	}
	a.rate(r, p, ratings)
	return a
}

// A scalar is a string that a publisher may have written as a number. Any other value is read as "".
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	switch {
	case value[0] >= '0' && value[0] <= '9':
		*s = scalar(value)
	case value[0] == '"':
		return json.Unmarshal(value, (*string)(s))
	}
	return nil
}
