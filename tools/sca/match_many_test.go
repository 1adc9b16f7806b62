package sca_test

import (
	"fmt"
	"testing"

	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// syncEveryHundredth returns 4,500 packages, and loads an exploited vulnerability for every hundredth and the last.
func (f fixture) syncEveryHundredth() (purls []string) {
	f.t.Helper()
	var cves, records []string
	for i := range 4500 {
		name := fmt.Sprintf("package-%04d", i)
		purls = append(purls, "pkg:npm/"+name+"@1.0.0")
		if i%100 == 0 || i == 4499 {
			cve := fmt.Sprint("CVE-2027-", 1000+i)
			cves = append(cves, cve)
			records = append(records, scatest.Advisory(cve, name, "2.0.0", scatest.High))
		}
	}
	f.sync(cves, records...)
	return purls
}

func TestEveryComponentOfALongListIsMatchedAndRated(t *testing.T) {
	t.Parallel()
	f := start(t)
	result := f.match(readComponents(t, f.syncEveryHundredth()))

	Same(t, "findings", len(result.Findings), 46)
	for _, finding := range result.Findings {
		Same(t, finding.Name+" is exploited", finding.Exploited, true)
	}
}

func TestMatchingTakesFewRoundTrips(t *testing.T) {
	t.Parallel()
	f := start(t)
	proxy := f.BehindProxy()
	components := readComponents(t, f.syncEveryHundredth())
	proxy.WantAtMost(t, 12, "matching 4,500 components", func() { f.match(components) })
}
