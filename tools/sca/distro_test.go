package sca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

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
	f.mustSync(f.syncer(dir))
}

// describeFindings words each finding as "PACKAGE ID SEVERITY BLOCKING".
func describeFindings(findings []scan.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Name, " ", f.ID(), " ", f.Severity, " ", f.Blocking))
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func TestAnUnratedFindingTakesTheRatingOfItsCVE(t *testing.T) {
	t.Parallel()
	f := start(t)
	erratum := func(name string, cves ...string) string {
		return scatest.Erratum("SU-"+name, "", "openSUSE:Tumbleweed", name, "2-1", cves...)
	}
	const (
		isCritical = "CVE-2027-0001"
		isHigh     = "CVE-2027-0002"
		alsoHigh   = "CVE-2027-0003"
		unknown    = "CVE-2027-0009"
	)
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
	Same(t, "findings", describeFindings(f.list("PROD-002").Findings), want)
}

func TestKnownExploitationOutweighsAnOpinionButNotAbsentCode(t *testing.T) {
	t.Parallel()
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
	Same(t, "findings", describeFindings(f.list("PROD-002").Findings), want)
	f.checkFindings("with one that is exploited", "PROD-002", oneBlocking)
}

func TestWhatTheAdvisoriesCannotTellIsNotAssessed(t *testing.T) {
	t.Parallel()
	f := start(t)
	notAssessed := func() []string {
		var examples []string
		for _, g := range f.list("PROD-002").Gaps {
			examples = append(examples, g.Examples...)
		}
		return examples
	}
	azureOn := func(date string) string {
		erratum := scatest.Erratum("AZL-1", "Critical", "Azure Linux:3", "fern", "2-1", "CVE-2027-0012")
		return strings.Replace(erratum, "2027-01-02", date, 1)
	}
	kelp := scatest.Erratum("DSA-1", "", "Debian:12", "kelp", "0.1-1", "CVE-2027-0011")
	moss := scatest.Erratum("DSA-2", "", "Debian:12", "moss", "0.1-1", "CVE-2027-0013")

	f.syncFeeds(nil, map[string][]string{"Debian": {kelp}, "Azure Linux": {azureOn("2026-03-01")}})
	f.submit("PROD-002", append(kelpAndMoss, "pkg:rpm/azurelinux/fern@1-1.azl3")...)
	Same(t, "with a stalled feed, and with no source", notAssessed(), []string{"fern 1-1.azl3", "moss 1-1"})
	f.checkFindings("what a stalled feed does have", "PROD-002", oneBlocking)

	today := f.Now().Format(time.DateOnly)
	f.syncFeeds(nil, map[string][]string{"Debian": {kelp, moss}, "Azure Linux": {azureOn(today)}})
	Same(t, "once the advisories know both", notAssessed(), nil)
}

func TestAFindingIsFoundByItsCVEAndByItsErratum(t *testing.T) {
	t.Parallel()
	f := start(t)
	const first, second = "CVE-2027-0011", "CVE-2027-0012"
	record := func(id string, cves ...string) string {
		return scatest.Erratum(id, "", "Debian:12", "a", "2-1", cves...)
	}
	debian := []string{record("DEBIAN-"+first, first), record("DEBIAN-"+second, second), record("DSA-1", first, second)}
	maven := scatest.In("Maven", scatest.Advisory("CVE-2027-0013", "org.sea:kelp", "2.0", scatest.High))
	f.syncFeeds(nil, map[string][]string{"Debian": debian, "Maven": {maven}})
	f.submit("PROD-002", "pkg:deb/debian/a@1-1?distro=12", "pkg:maven/kelp/kelp@1.0")

	for id, want := range map[string]string{
		first:           "a CVE-2027-0011 unrated true",
		"DSA-1":         "a CVE-2027-0011 unrated true; a CVE-2027-0012 unrated true",
		"CVE-2027-0013": "kelp:kelp CVE-2027-0013 high false",
	} {
		v := f.Do(Reviewer, "get_vulnerability", `{"id": "`+id+`"}`).(sca.Vulnerability)
		var findings []scan.Finding
		for _, match := range v.Matches {
			findings = append(findings, match.Findings...)
		}
		Same(t, id, describeFindings(findings), want)
	}

	const decision = `{"product_id": "PROD-002", "id": "CVE-2027-0011", "decision": "not_affected", "reason": "x"}`
	f.Do(Reviewer, "triage_vulnerability", decision)
	f.checkFindings("a decision on one CVE of an erratum", "PROD-002", oneBlocking)
}
