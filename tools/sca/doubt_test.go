package sca_test

import (
	"fmt"
	"slices"
	"testing"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

// Only matching shows that a component is doubtful. If any step loses the doubt, the component looks clean.

// kelpAndMoss are two Debian packages whose source packages are not given.
var kelpAndMoss = []string{"pkg:deb/debian/kelp@1-1?distro=12", "pkg:deb/debian/moss@1-1?distro=12"}

// syncDebian loads an advisory that is long fixed for each package. Any other package is then doubtful.
func (f fixture) syncDebian(packages ...string) {
	f.t.Helper()
	var records []string
	for _, name := range packages {
		records = append(records, scatest.Erratum("DSA-"+name, "", "Debian:12", name, "0.1-1", "CVE-2027-0011"))
	}
	f.syncFeeds(nil, map[string][]string{"Debian": records})
}

// checkMossIsNotAssessed checks a report on kelpAndMoss.
func checkMossIsNotAssessed(t *testing.T, r scan.Report) {
	t.Helper()
	Same(t, "gaps", r.Gaps, []scan.Gap{{Reason: sbom.NoSource, Count: 1, Examples: []string{"moss 1-1"}}})
	Same(t, "shortfall", r.Shortfall, "only 1 of its 2 components could be assessed")
}

func TestADoubtfulComponentOfAFileIsNotAssessed(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.syncDebian("kelp")

	call := f.TryFile(Member, "scan_sbom", `{"file_id": "FILE_ID"}`, "bom.json", scatest.SBOM(kelpAndMoss...))
	result, err := tools.Value[sca.FileScan](call)
	if err != nil {
		t.Fatal(err)
	}
	checkMossIsNotAssessed(t, result.Report)
	Same(t, "not assessed", tools.Convert(result.NotAssessed, sbom.Component.Label), []string{"moss 1-1"})
}

func TestADoubtfulComponentOfAProductIsNotAssessed(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.syncDebian("kelp")
	f.submit("PROD-002", kelpAndMoss...)
	checkMossIsNotAssessed(t, f.list("PROD-002").Report)

	f.syncDebian("kelp", "moss")
	report := f.list("PROD-002").Report
	Same(t, "gaps once the advisories know both", report.Gaps, []scan.Gap{})
	Same(t, "assessed", report.Scopes[0].Assessed, 2)

	f.syncDebian("kelp")
	checkMossIsNotAssessed(t, f.list("PROD-002").Report)
}

func TestMatchLeavesItsArgumentAlone(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.syncDebian("kelp")
	components := readComponents(t, kelpAndMoss)
	before := slices.Clone(components)

	result := f.match(components)
	Same(t, "doubt in the result", result.Components[1].Doubt, sbom.NoSource)
	Same(t, "the argument", components, before)
}

func TestComponentsPastTheLimitOfFindingsAreNotAssessed(t *testing.T) {
	t.Parallel()
	const advisories = 200
	var records, purls []string
	for i := range advisories {
		records = append(records, scatest.Advisory(fmt.Sprint("CVE-2027-", 1000+i), "a", "2.0.0", scatest.High))
	}
	for i := range scan.MaxFindings/advisories + 1 {
		purls = append(purls, fmt.Sprint("pkg:npm/a@1.0.", i))
	}
	f := start(t)
	f.sync(nil, records...)

	result := f.match(readComponents(t, purls))
	Same(t, "findings", len(result.Findings), scan.MaxFindings)
	Same(t, "not assessed", len(result.NotAssessed()), 1)
	Same(t, "uncovered", result.Uncovered(), []string{"npm"})
}

func readComponents(t *testing.T, purls []string) []sbom.Component {
	t.Helper()
	document, err := sbom.Read([]byte(scatest.SBOM(purls...)))
	if err != nil {
		t.Fatal(err)
	}
	return document.Components
}

func (f fixture) match(components []sbom.Component) scan.Result {
	f.t.Helper()
	var result scan.Result
	f.read(func(tx *store.Tx) error {
		m, err := scan.NewMatcher(tx)
		if err != nil {
			return err
		}
		result, err = m.Match(components)
		return err
	})
	return result
}
