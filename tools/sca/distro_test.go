package sca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

// syncFeeds loads npm's usual advisories, a KEV list, and the records of the other feeds.
func (f fixture) syncFeeds(exploited []string, others map[string][]string) {
	f.t.Helper()
	dir := scatest.Feeds(f.t, exploited, critical, high, likely)
	for feed, records := range others {
		scatest.Write(f.t, dir, feed+"/all.zip", scatest.Zip(f.t, records...))
	}
	if _, err := f.syncer(dir).Sync(f.As(Admin)); err != nil {
		f.t.Fatal(err)
	}
}

func describeFindings(findings []scan.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Name, " ", f.ID(), " ", f.Severity, " ", f.Blocking))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestAnUnratedFindingTakesTheRatingOfItsCVE(t *testing.T) {
	f := start(t)
	erratum := func(name string, cves ...string) string {
		return scatest.Erratum("SU-"+name, "", "openSUSE:Tumbleweed", name, "2-1", cves...)
	}
	const isCritical, isHigh, alsoHigh, unknown = "CVE-2027-0001", "CVE-2027-0002", "CVE-2027-0003", "CVE-2027-0009"
	f.syncFeeds(nil, map[string][]string{
		"openSUSE": {
			erratum(
				"a",
				isHigh,
			),
			erratum("b", isHigh, alsoHigh),
			erratum("c", isHigh, unknown),
			erratum("d", unknown, isCritical),
		},
		// An erratum's rating is that of its worst CVE, and says nothing of the others.
		"AlmaLinux": {scatest.Erratum("ALSA-1", "Critical", "AlmaLinux:9", "x", "2-1", isCritical, isHigh, unknown)},
	})
	var purls []string
	for _, name := range []string{"a", "b", "c", "d"} {
		purls = append(purls, "pkg:rpm/opensuse/"+name+"@1-1?distro=opensuse-tumbleweed-20270101")
	}
	f.submit("PROD-002", purls...)
	const want = "a CVE-2027-0002 high false; b SU-b high false; c SU-c unrated true; d SU-d critical true"
	if got := describeFindings(f.list("PROD-002").Findings); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestKnownExploitationOutweighsAnOpinionButNotAbsentCode(t *testing.T) {
	f := start(t)
	record := func(cve, name, urgency string) string {
		text := scatest.Erratum("DEBIAN-"+cve, "", "Debian:12", name, "2-1", cve)
		return strings.Replace(text, `"ranges"`, `"ecosystem_specific": {"urgency": "`+urgency+`"}, "ranges"`, 1)
	}
	f.syncFeeds([]string{"CVE-2027-0011", "CVE-2027-0013"}, map[string][]string{"Debian": {
		record(
			"CVE-2027-0011",
			"a",
			"unimportant",
		),
		record("CVE-2027-0012", "a", "unimportant"),
		record("CVE-2027-0013", "linux", "high"),
	}})
	f.submit("PROD-002", "pkg:deb/debian/a@1-1?distro=12", "pkg:deb/debian/linux-libc-dev@1-1?distro=12&upstream=linux")
	const want = "a CVE-2027-0011 low true; a CVE-2027-0012 low false; linux-libc-dev CVE-2027-0013 high false"
	if got := describeFindings(f.list("PROD-002").Findings); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	f.blocks("with one that is exploited", "PROD-002", "1 blocking vulnerability")
}

func TestWhatTheAdvisoriesCannotTellIsNotAssessed(t *testing.T) {
	f := start(t)
	gaps := func() (examples string) {
		for _, g := range f.list("PROD-002").Gaps {
			examples += strings.Join(g.Examples, "")
		}
		return examples
	}
	kelp := scatest.Erratum("DSA-1", "", "Debian:12", "kelp", "0.1-1", "CVE-2027-0011")
	azure := scatest.Erratum("AZL-1", "Critical", "Azure Linux:3", "fern", "2-1", "CVE-2027-0012")
	f.syncFeeds(
		nil,
		map[string][]string{"Debian": {kelp}, "Azure Linux": {strings.Replace(azure, "2027-01-02", "2026-03-01", 1)}},
	)
	f.submit(
		"PROD-002",
		"pkg:deb/debian/kelp@1-1?distro=12",
		"pkg:deb/debian/moss@1-1?distro=12",
		"pkg:rpm/azurelinux/fern@1-1.azl3",
	)
	if got := gaps(); got != "fern 1-1.azl3moss 1-1" {
		t.Errorf("with no source, and with a feed that has stalled: %s", got)
	}
	f.blocks("what a stalled feed does have", "PROD-002", "1 blocking vulnerability")

	moss := scatest.Erratum("DSA-2", "", "Debian:12", "moss", "0.1-1", "CVE-2027-0013")
	today := f.Clock.Now().Format("2006-01-02")
	f.syncFeeds(
		nil,
		map[string][]string{"Debian": {kelp, moss}, "Azure Linux": {strings.Replace(azure, "2027-01-02", today, 1)}},
	)
	if got := gaps(); got != "" {
		t.Errorf("once the advisories know both: %s", got)
	}
}

func TestAFindingIsFoundByItsCVEAndByItsErratum(t *testing.T) {
	f := start(t)
	const one, two = "CVE-2027-0011", "CVE-2027-0012"
	record := func(id string, cves ...string) string {
		return scatest.Erratum(id, "", "Debian:12", "a", "2-1", cves...)
	}
	f.syncFeeds(nil, map[string][]string{
		"Debian": {record("DEBIAN-"+one, one), record("DEBIAN-"+two, two), record("DSA-1", one, two)},
		"Maven": {
			strings.ReplaceAll(
				scatest.Advisory("CVE-2027-0013", "org.sea:kelp", "2.0", scatest.High),
				`"npm"`,
				`"Maven"`,
			),
		},
	})
	f.submit("PROD-002", "pkg:deb/debian/a@1-1?distro=12", "pkg:maven/kelp/kelp@1.0")
	exposed := func(id string) string {
		var findings []scan.Finding
		for _, match := range f.Do(Reviewer, "get_vulnerability", `{"id": "`+id+`"}`).(sca.Vulnerability).Matches {
			findings = append(findings, match.Findings...)
		}
		return describeFindings(findings)
	}
	for id, want := range map[string]string{
		one:             "a CVE-2027-0011 unrated true",
		"DSA-1":         "a CVE-2027-0011 unrated true; a CVE-2027-0012 unrated true",
		"CVE-2027-0013": "kelp:kelp CVE-2027-0013 high false",
	} {
		if got := exposed(id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}

	f.Do(
		Reviewer,
		"triage_vulnerability",
		`{"product_id": "PROD-002", "id": "`+one+`", "decision": "not_affected", "reason": "x"}`,
	)
	f.blocks("a decision on one CVE of an erratum", "PROD-002", "1 blocking vulnerability")
}
