package sbom_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

const (
	critical = `{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}`
	medium   = `{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N"}`
)

func TestAPackageIsMatchedThroughItsSourceOrIsNotAssessed(t *testing.T) {
	const (
		onDebian = "?distro=debian-12"
		onDocker = "?os_distro=bookworm&os_name=debian&os_version=12"
		onRocky  = "?distro=rocky-9.4"
		onLeap   = "?distro=opensuse-leap-15.6"

		kelp    = "deb/debian/kelp@1.0-1"
		libkelp = "deb/debian/libkelp@1.0-1"
		kelpDoc = "rpm/rocky/kelp-doc@7.0-1.el9" + onRocky + "&epoch=9"

		suseBinaries = `"ecosystem_specific": {"binaries": [{"libkelp": "2.0-1.1"}]}`

		rpmByTrivy = `{"purl": "pkg:` + kelpDoc + `", "properties": [
			{"name": "aquasecurity:trivy:SrcName", "value": "kelp"},
			{"name": "aquasecurity:trivy:SrcEpoch", "value": "9"},
			{"name": "aquasecurity:trivy:SrcVersion", "value": "1.0"},
			{"name": "aquasecurity:trivy:SrcRelease", "value": "1.el9"}]}`
		debBySyft = `{"purl": "pkg:deb/debian/libkelp@9.0-1?distro=debian-12", "properties": [
			{"name": "syft:metadata:source", "value": "kelp"},
			{"name": "syft:metadata:sourceVersion", "value": "1.0-1"}]}`
		apkBySyft = `{"purl": "pkg:apk/alpine/libkelp@1.0-r0?distro=3.20",
			"properties": [{"name": "syft:metadata:originPackage", "value": "kelp"}]}`
	)
	system := func(version string) string {
		return `{"type": "operating-system", "name": "debian", "version": "` + version + `"}`
	}
	records := []string{
		osv("D", "", fix("Debian:12", "kelp", "2.0-1")),
		osv("A", "", fix("Alpine:v3.20", "kelp", "2.0-r0")),
		osv("R", "", fix("Rocky Linux:9", "kelp", "4:2.0-1.el9")),
		osv("E", "", fix("openEuler:24.03-LTS", "kelp", "2.0-1.oe2403")),
		osv("H", "",
			fix("Red Hat:enterprise_linux:9::baseos", "kelp", "4:2.0-1.el9"),
			fix("Red Hat:enterprise_linux:9::baseos", "kelp-doc", "0:7.0-1.el9")),
		osv("S", "",
			fix("openSUSE:Leap 15.6", "kelp2", "2.0-1.1", suseBinaries),
			fix("openSUSE:Leap 15.6", "moss", "s2026-2.1")),
		osv("T", "", fix("Root:Debian:12", "rootio-kelp", "1.0-1.root.io.2")),
	}

	checkScans(t, records, []scanCase{
		{bom("", libkelp+onDebian+"&source=kelp"), "libkelp D unrated"},
		{bom("", "deb/debian/libkelp@9.0-1"+onDebian+"&source=kelp&sourceversion=1.0-1"), "libkelp D unrated"},
		{bom("", libkelp+onDebian+"&epoch=1&upstream=kelp%401.0-1"), "libkelp D unrated"},
		{bom("", libkelp+onDebian+"&upstream=kelp%20(2.0-1)"), ""},
		{bom("", kelp+onDebian+"&upstream=other"), ""},
		{bom("", "apk/alpine/libkelp@1.0-r0?distro=3.20.1&origin=kelp"), "libkelp A unrated"},

		// A source RPM's name has no epoch, and a subpackage may have a version and an epoch of its own.
		{bom("", kelpDoc+"&upstream=kelp-1.0-1.el9.src.rpm"), "kelp-doc R unrated"},
		{bom("", "rpm/rocky/kelp-doc@0.1-1.el9"+onRocky+"&sourcerpm=kelp-2.0-1.el9.src.rpm"), ""},
		{bom("", rpmByTrivy), "kelp-doc R unrated"},
		{bom("", "rpm/rocky/kelp@3.0-1.el9"+onRocky+"&epoch=3&upstream=kelp-3.0-1.el9.src.rpm"), "kelp R unrated"},
		{bom("", "rpm/openeuler/kelp@1.0-1.oe2403?epoch=1"), "kelp E unrated"},
		{bom("", "rpm/redhat/kelp-libs@1.0-1.el9?upstream=kelp-1.0-1.el9.src.rpm"), "kelp-libs H unrated"},
		{bom("", "rpm/redhat/kelp-doc@6.0-1.el9"), "kelp-doc H unrated"},
		{bom("", "rpm/opensuse/libkelp@1.0-1.1"+onLeap+"&upstream=kelp1-1.0-1.1.src.rpm"), "libkelp S unrated"},
		{bom("", "rpm/opensuse/moss@s2026-1.1"+onLeap), "moss S unrated"},
		{bom("", `{"version": "4:2.0-1.el9", "purl": "pkg:rpm/redhat/kelp@2.0-1.el9"}`), ""},

		// The generator and the other packages show what a missing source means.
		{bom("", libkelp+onDebian, "deb/debian/kelp@2.0-1"+onDebian), "libkelp? source"},
		{bom("", "deb/debian/moss@1.0-1"+onDebian, "deb/debian/libkelp@2.0-1"+onDebian+"&upstream=kelp"), ""},
		{
			bom("", "deb/debian/libmoss@1.0-1"+onDebian, "apk/alpine/libkelp@2.0-r0?distro=3.20&origin=kelp"),
			"libmoss? source",
		},
		{bom("syft", "deb/debian/moss@1.0-1"+onDebian), ""},
		{bom("syft", "rpm/rocky/kelp-libs@1.0-1.el9"+onRocky), "kelp-libs? source"},
		{bom("cdxgen", libkelp+onDebian, kelp+onDebian), "kelp D unrated"},
		{bom("cdxgen", libkelp+onDebian), "libkelp? source"},
		{bom("", libkelp+onDocker, kelp+onDocker), "kelp D unrated"},
		{bom("", libkelp+onDocker), "libkelp? source"},
		{
			bom("", "deb/debian/libkelp1@1.0-1"+onDocker, "deb/debian/libweed1@1.0-1"+onDocker),
			"libkelp1? source; libweed1? source",
		},
		{
			bom("cdxgen",
				libkelp+onDebian,
				"deb/debian/libmoss2@3-1+b1"+onDebian,
				"deb/debian/libmoss@3-1"+onDebian,
				"deb/debian/fern@4-1"+onDebian),
			"libkelp? source",
		},
		{bom("syft", debBySyft), "libkelp D unrated"},
		{bom("syft", apkBySyft), "libkelp A unrated"},
		{bom("syft", "deb/debian/libkelp@9.0-1"+onDebian+"&note=100%&upstream=kelp%401.0+dfsg-1"), "libkelp D unrated"},
		{bom("", "deb/debian/rootio-kelp@1.0-1.root.io.1"+onDebian), "rootio-kelp T unrated; rootio-kelp? fixes"},

		// The file's operating system gives the release.
		{bom("", kelp, system("12.5")), "kelp D unrated"},
		{bom("", "deb/ubuntu/kelp@1.0-1", system("12.5")), "kelp? advisories"},
		{bom("", kelp, system("12"), system("12")), "kelp D unrated"},
		{bom("", kelp, system("12"), system("13")), "kelp? advisories"},
	})
}

func TestADistributionsRecordIsRatedAsItsPublisherMeansIt(t *testing.T) {
	const (
		onDebian = "deb/debian/a@1-1?distro=12"
		onUbuntu = "deb/ubuntu/a@1-1?distro=jammy"
		onAlma   = "rpm/alma/a@1-1.el9"
	)
	urgency := func(word, vector string) string {
		return osv("D", `"severity": [`+vector+`]`,
			fix("Debian:11", "a", "", `"ecosystem_specific": {"urgency": "medium"}`),
			fix("Debian:12", "a", "", `"ecosystem_specific": {"urgency": "`+word+`"}`))
	}
	priority := func(word string, more ...string) string {
		severity := `"severity": [` + critical + `, {"type": "Ubuntu", "score": "` + word + `"}]`
		return osv("U", severity, fix("Ubuntu:22.04:LTS", "a", "", more...))
	}
	erratum := func(id, fields string) string { return osv(id, fields, fix("AlmaLinux:9", "a", "1-2.el9")) }
	for _, c := range []struct{ purl, record, want string }{
		{onDebian, urgency("unimportant", critical), "a D low unimportant"},
		{onDebian, urgency("low**", critical), "a D low"},
		{onDebian, urgency("high", critical), "a D critical"},
		{onDebian, urgency("high", medium), "a D high"},
		{onDebian, urgency("end-of-life", critical), "a D critical"},
		{onDebian, urgency("not yet assigned", ""), "a D unrated"},
		{onUbuntu, priority("negligible"), "a U low unimportant"},
		{onUbuntu, priority("medium"), "a U medium"},
		{onUbuntu, priority("untriaged"), "a U critical"},
		{onUbuntu, priority("low", `"severity": [{"type": "Ubuntu", "score": "high"}]`), "a U high"},
		{onUbuntu, priority("high", `"ecosystem_specific": {"ubuntu_priority": "low"}`), "a U low"},
		{
			onAlma,
			erratum("ALSA-1", `"summary": "Important: a security update", "related": ["CVE-2027-1"]`),
			"a ALSA-1=CVE-2027-1 high",
		},
		{onAlma, erratum("ALSA-1", `"summary": "Critical: a", "severity": [`+medium+`]`), "a ALSA-1 critical"},
		{
			onAlma,
			erratum("ALSA-1", `"summary": "Low: a", "upstream": ["CVE-2027-1"], "related": ["CVE-2027-2"]`),
			"a ALSA-1=CVE-2027-1 low",
		},
		{onAlma, erratum("ALEA-1", `"summary": "a enhancement update"`), ""},
		{onAlma, erratum("ALBA-1", `"related": ["CVE-2027-1"]`), "a ALBA-1=CVE-2027-1 unrated"},
		{onDebian, osv("D", `"related": ["CVE-2027-1"]`, fix("Debian:12", "a", "")), "a D unrated"},
		{
			"npm/a@1.0.0",
			osv("N", `"summary": "Critical: a", "related": ["CVE-2027-1"]`, fix("npm", "a", "")),
			"a N unrated",
		},
		{"apk/wolfi/a@1-r0", osv("W", "", fix("Wolfi", "a", "0")), ""},
		{"apk/wolfi/a@1-r0", osv("W", "", `{"package": {"ecosystem": "Wolfi", "name": "a"},
			"ranges": [{"type": "ECOSYSTEM", "events": [{"fixed": "0"}, {"introduced": "0"}]}]}`), ""},
		{onUbuntu, osv("U", "", fix("Ubuntu:22.04:LTS", "a", ""), fix("Ubuntu:Pro:22.04:LTS", "a", "1-1")), ""},
		{onAlma, osv("S", "", fix("AlmaLinux:9", "a", "1-1.el9.alma.plus"), fix("AlmaLinux:9", "a", "1-1.el9")), ""},
	} {
		checkScans(t, []string{c.record}, []scanCase{{bom("", c.purl), c.want}})
	}
}

func TestAPriorityIsLentOnlyWhereThereIsNoVector(t *testing.T) {
	const priority = `{"type": "Ubuntu", "score": "medium"}`
	for ratings, want := range map[string]rules.Severity{
		priority:                  rules.Medium,
		priority + "," + critical: rules.Critical,
	} {
		record := osv("UBUNTU-CVE-2027-1", `"severity": [`+ratings+`]`, fix("Ubuntu:24.04:LTS", "a", ""))
		lent := indexOf(t, "Ubuntu", record)[0].FallbackRatings
		if len(lent) != 1 || lent[0] != (sbom.Rating{CVE: "CVE-2027-1", Value: float64(want.Rank())}) {
			t.Errorf("%s lends %v, want %s", ratings, lent, want)
		}
	}
}

func TestOneCVEIsOneFinding(t *testing.T) {
	record := func(id, fixed, vector string, upstream ...string) string {
		fields := fmt.Sprintf(`"severity": [%s], "upstream": ["%s"]`, vector, strings.Join(upstream, `", "`))
		return osv(id, fields, fix("Debian:12", "a", fixed))
	}
	const (
		one, two, three = "CVE-2027-1", "CVE-2027-2", "CVE-2027-3"

		ofFirst  = "a CVE-2027-1=DEBIAN-CVE-2027-1 medium"
		ofSecond = "a CVE-2027-2=DEBIAN-CVE-2027-2 critical"
	)
	first := record("DEBIAN-"+one, "2-1", medium, one)
	second := record("DEBIAN-"+two, "2-1", critical, two)
	mediumErratum := record("DSA-1", "2-1", medium, one)
	oldStyleErratum := osv("DSA-1", `"aliases": ["CVE-2027-1", "CVE-2027-2"]`, fix("Debian:12", "a", "2-1"))

	for _, c := range []struct {
		records []string
		want    string
	}{
		{[]string{record("DSA-1", "2-1", "", "DEBIAN-"+one), first}, "a CVE-2027-1=DEBIAN-CVE-2027-1=DSA-1 medium"},
		{[]string{record("DSA-1", "2-1", "", one, two), first, second}, ofSecond + "; " + ofFirst},
		{[]string{record("DSA-1", "2-1", "", one, three), first}, ofFirst + "; a CVE-2027-3=DSA-1 unrated"},
		{[]string{record("DSA-1", "2-1", "", one), record("DEBIAN-"+one, "0.9-1", medium, one)}, ""},
		{[]string{mediumErratum, record("DSA-2", "3-1", critical, one)}, "a CVE-2027-1=DSA-1=DSA-2 critical"},
		{[]string{mediumErratum, record("DSA-2", "3-1", critical, one, two)}, "a DSA-2 critical"},
		{[]string{oldStyleErratum, first, second}, ofSecond + "; " + ofFirst},
	} {
		checkScans(t, c.records, []scanCase{{bom("", "deb/debian/a@1-1?distro=12"), c.want}})
	}

	const cvesInRelease = `"database_specific": {"cves_map": {"cves": [
		{"id": "CVE-2027-2", "severity": [` + critical + `, {"type": "Ubuntu", "score": "low"}]}]}}`
	notice := osv("USN-1", `"upstream": ["UBUNTU-CVE-2027-1", "UBUNTU-CVE-2027-2"]`,
		fix("Ubuntu:22.04:LTS", "a", "2-1", cvesInRelease))
	checkScans(t, []string{notice}, []scanCase{{bom("", "deb/ubuntu/a@1-1?distro=jammy"), "a CVE-2027-2=USN-1 low"}})
}

func TestAFixIsOnlyForItsOwnModuleStream(t *testing.T) {
	const build = ".module_el9.4.0+7+ab"
	erratum := func(id, stream, version, bundled string) string {
		return osv(id, `"summary": "Low: `+stream+` security update"`,
			fix("AlmaLinux:9", "kelp", version+"-1"+build),
			fix("AlmaLinux:9", "kelp-json", bundled+build))
	}
	file := func(nameAndVersion, qualifiers string) string {
		return bom("", "rpm/almalinux/"+nameAndVersion+"?distro=almalinux-9.4"+qualifiers)
	}
	checkScans(t, []string{
		erratum("OLD", "kelp:2.5", "2.5.9", "5.0-1.2.5.9.1"),
		erratum("NEW", "kelp:2.50 and moss:1", "2.50.3", "6.0-1.2.50.3.1"),
		osv("PLAIN", `"summary": "Low: kelp security update"`, fix("AlmaLinux:9", "kelp", "2.7.1-1.el9")),
	}, []scanCase{
		{file("kelp@2.5.9-1"+build, "&modularitylabel=kelp:2.5:904:ab"), ""},
		{file("kelp@2.5.8-1"+build, "&rpmmod=kelp:2.5"), "kelp OLD low"},
		{file("kelp@2.5.9-1"+build, ""), ""},
		{file("kelp@2.50.1-1"+build, ""), "kelp NEW low"},
		{file("kelp@2.7.0-1.el9", ""), "kelp PLAIN low"},
		{file("kelp-json@5.0-1.2.5.9.1"+build, ""), ""},
		{file("kelp-json@5.0-1.2.5.8.1"+build, "&upstream=kelp-2.5.8-1"+build+".src.rpm"), "kelp-json OLD low"},
	})
}
