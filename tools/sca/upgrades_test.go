package sca_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// ranged is a critical advisory for the package "lib". Its events are written as "introduced=1.0 fixed=1.2".
func ranged(cve, events string) string {
	var list []string
	for event := range strings.FieldsSeq(events) {
		kind, version, _ := strings.Cut(event, "=")
		list = append(list, fmt.Sprintf(`{%q: %q}`, kind, version))
	}
	record := scatest.Advisory(cve, "lib", "FIX", scatest.Critical)
	return strings.Replace(record, `{"introduced": "0"}, {"fixed": "FIX"}`, strings.Join(list, ", "), 1)
}

func plan(r sca.List) string {
	var parts []string
	for _, u := range r.Upgrades {
		parts = append(parts, fmt.Sprint(u.To, " clears ", u.Clears, " leaves ", u.Leaves, " brings ", u.Brings))
	}
	for _, u := range r.NoFix {
		parts = append(parts, fmt.Sprint("no fix ", u.IDs))
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), "CVE-2027-", "")
}

func TestAnUpgradeClearsOnlyWhatItLeavesUnaffected(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		ranges []string
		want   string
	}{
		"versions are not compared as text": {
			[]string{"introduced=0 fixed=1.9.0", "introduced=0 fixed=1.10.0"},
			"1.10.0 clears [1 2] leaves [] brings []",
		},
		"a flaw comes back in the next branch, and is fixed there": {
			[]string{"introduced=0 fixed=1.1.0 introduced=2.0.0 fixed=2.3.0", "introduced=0 fixed=2.1.0"},
			"2.3.0 clears [1 2] leaves [] brings []",
		},
		"a flaw comes back for good": {
			[]string{
				"introduced=0 fixed=1.1.0 introduced=2.0.0",
				"introduced=0 fixed=2.1.0",
				"introduced=0 fixed=1.0.5",
			},
			"1.1.0 clears [1 3] leaves [2] brings []",
		},
		"the fix has a flaw of its own, which has a fix": {
			[]string{"introduced=0 fixed=1.1.0", "introduced=1.1.0 fixed=1.1.1"},
			"1.1.1 clears [1] leaves [] brings []",
		},
		"the fix has a flaw of its own, which has none": {
			[]string{"introduced=0 fixed=1.1.0", "introduced=1.1.0"},
			"1.1.0 clears [1] leaves [] brings [2]",
		},
		"one has no fix, and one ends without naming its fix": {
			[]string{"introduced=0 fixed=1.2.0", "introduced=0", "introduced=0 last_affected=1.1.0"},
			"1.2.0 clears [1 3] leaves [2] brings []; no fix [2]",
		},
		"the fix is no version": {[]string{"introduced=0 fixed=9.x"}, "no fix [1]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var records []string
			for i, events := range test.ranges {
				records = append(records, ranged(fmt.Sprint("CVE-2027-", i+1), events))
			}
			f := start(t)
			f.sync(nil, records...)
			f.submit("PROD-001", "pkg:npm/lib@1.0.0")
			Same(t, "plan", plan(f.list("PROD-001")), test.want)
		})
	}
}

func TestUpgradesFollowEachEcosystemsOrder(t *testing.T) {
	t.Parallel()
	const binaryOfLib = "pkg:deb/debian/libx1@1.0-1%2Bb1?distro=debian-12&upstream=lib%401.0-1"
	for _, test := range []struct{ ecosystem, name, purl, lower, higher string }{
		{"PyPI", "lib", "pkg:pypi/lib@1.0", "2.0", "2.0.post1"},
		{"Maven", "org.x:lib", "pkg:maven/org.x/lib@1.0", "2.0-rc1", "2.0"},
		{"Go", "x.org/lib", "pkg:golang/x.org/lib@v1.0.0", "1.9.0", "1.10.0"},
		{"Debian:12", "lib", binaryOfLib, "2.0~rc1-1", "2.0-1"},
	} {
		f := start(t)
		dir := scatest.Feeds(t, nil, critical)
		feed, _, _ := strings.Cut(test.ecosystem, ":")
		scatest.Write(t, dir, feed+"/all.zip", scatest.Zip(t,
			scatest.In(test.ecosystem, scatest.Advisory("CVE-2027-1", test.name, test.higher, scatest.Critical)),
			scatest.In(test.ecosystem, scatest.Advisory("CVE-2027-2", test.name, test.lower, scatest.Critical)),
		))
		f.submit("PROD-001", test.purl)
		f.mustSync(f.syncer(dir))
		Same(t, test.ecosystem, plan(f.list("PROD-001")), test.higher+" clears [1 2] leaves [] brings []")
	}
}

func TestUpgradesLeaveOutWhatIsSettledOrAlreadyDone(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.accept(f.submit("PROD-001", oldLogger, parser))
	f.submit("PROD-001", newLogger, parser)
	f.Do(Reviewer, "triage_vulnerability",
		`{"product_id": "PROD-001", "id": "CVE-2027-0002", "decision": "not_affected", "reason": "x"}`)
	Same(t, "plan", plan(f.list("PROD-001")), "3.0.0 clears [0003] leaves [] brings []")
}

func TestManyUpgradesHavePagesOfTheirOwn(t *testing.T) {
	t.Parallel()
	records := []string{ranged("CVE-2027-1", "introduced=0")}
	purls := []string{"pkg:npm/lib@1.0.0"}
	for i := range 12 {
		name := fmt.Sprint("part", i+10)
		records = append(records, scatest.Advisory(fmt.Sprint("CVE-2027-", i+10), name, "2.0.0", scatest.High))
		purls = append(purls, "pkg:npm/"+name+"@1.0.0")
	}
	f := start(t)
	f.sync(nil, records...)
	f.submit("PROD-001", purls...)
	f.GoldenCall(Alice, "list_vulnerabilities", `{"product_id": "PROD-001"}`, "many_upgrades")
	f.GoldenCall(Alice, "list_vulnerabilities", `{"product_id": "PROD-001", "by": "upgrade"}`, "by_upgrade")
}
