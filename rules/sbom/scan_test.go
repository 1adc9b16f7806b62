package sbom_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules/sbom"
)

// fix makes an entry of a record's "affected" for all versions below fixed, or for all if that is empty.
func fix(ecosystem, name, fixed string, more ...string) string {
	events := `{"introduced": "0"}`
	if fixed != "" {
		events += fmt.Sprintf(`, {"fixed": %q}`, fixed)
	}
	fields := slices.Concat(more, []string{
		fmt.Sprintf(`"package": {"ecosystem": %q, "name": %q}`, ecosystem, name),
		fmt.Sprintf(`"ranges": [{"type": "ECOSYSTEM", "events": [%s]}]`, events),
	})
	return "{" + strings.Join(fields, ", ") + "}"
}

// osv makes a record. fields may be empty.
func osv(id, fields string, affected ...string) string {
	fields = cmp.Or(fields, `"summary": ""`)
	return fmt.Sprintf(`{"id": %q, %s, "affected": [%s]}`, id, fields, strings.Join(affected, ", "))
}

// bom makes a CycloneDX file by the named tool. A component is a package URL, or an object.
func bom(tool string, components ...string) string {
	for i, c := range components {
		if !strings.HasPrefix(c, "{") {
			components[i] = fmt.Sprintf(`{"purl": "pkg:%s"}`, c)
		}
	}
	return cdxOf(fmt.Sprintf(`"tools": [{"name": %q}]`, tool), components...)
}

// gapWords has a short word for each gap.
var gapWords = map[sbom.Gap]string{
	sbom.NoPURL:       "purl",
	sbom.NoVersion:    "version",
	sbom.NoAdvisories: "advisories",
	sbom.NoSource:     "source",
	sbom.GuessedGroup: "group",
	sbom.OnlyFixes:    "fixes",
}

// scan writes each finding as "name ids severity exemption", and each component that is not assessed as "name? why".
func scan(t *testing.T, file string, records ...string) string {
	t.Helper()
	var lines []string
	for _, c := range mustRead(t, file).Components {
		if c.Gap != "" {
			lines = append(lines, c.Name+"? "+gapWords[c.Gap])
			continue
		}

		m, err := c.Match(indexOf(t, sbom.Feed(c.Ecosystem), records...))
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range m.Findings {
			line := fmt.Sprintf("%s %s %s %s", f.Name, strings.Join(f.IDs, "="), f.Severity, f.Exemption)
			lines = append(lines, strings.TrimSpace(line))
		}
		if m.Doubt != "" {
			lines = append(lines, c.Name+"? "+gapWords[m.Doubt])
		}
	}
	return strings.Join(lines, "; ")
}

type scanCase struct{ file, want string }

func checkScans(t *testing.T, records []string, cases []scanCase) {
	t.Helper()
	for _, c := range cases {
		if got := scan(t, c.file, records...); got != c.want {
			t.Errorf("%s\ngot  %q\nwant %q", c.file, got, c.want)
		}
	}
}

func TestWhatIsNotRunningCodeIsExempt(t *testing.T) {
	const (
		excluded    = `{"purl": "pkg:npm/a@1.0.0", "scope": "excluded"}`
		headersOnly = " K unrated kernel_headers"
	)
	deb := func(name string) string { return "deb/debian/" + name + "@6.1-1?distro=debian-12" }
	builtFromLinux := func(name string) string { return bom("", deb(name)+"&upstream=linux") }
	records := []string{
		osv("K", "",
			fix("Debian:12", "linux", ""),
			fix("Alpine:v3.20", "linux-pam", ""),
			fix("AlmaLinux:9", "kernel", "6-1.el9")),
		osv("N", "", fix("npm", "a", "")),
		osv("I", "",
			fix("crates.io", "a", "", `"database_specific": {"informational": "unmaintained"}`),
			fix("crates.io", "b", "", `"database_specific": {"informational": "unsound"}`)),
		osv("G", `"aliases": ["I"], "severity": [`+critical+`]`, fix("crates.io", "b", "")),
	}

	checkScans(t, records, []scanCase{
		{builtFromLinux("linux-libc-dev"), "linux-libc-dev" + headersOnly},
		{builtFromLinux("linux-headers-6.1-amd64"), "linux-headers-6.1-amd64" + headersOnly},
		{builtFromLinux("linux-compiler-gcc-12-x86"), "linux-compiler-gcc-12-x86" + headersOnly},
		{builtFromLinux("linux-image-6.1-amd64"), "linux-image-6.1-amd64 K unrated"},
		{bom("", "rpm/alma/kernel-headers@5-1.el9?upstream=kernel-5-1.el9.src.rpm"), "kernel-headers" + headersOnly},
		{bom("", "apk/alpine/linux-pam-dev@1-r0?distro=3.20&upstream=linux-pam"), "linux-pam-dev K unrated"},
		{bom("cdxgen", deb("linux-libc-dev"), deb("linux")), "linux" + headersOnly},
		{bom("cdxgen", deb("linux-libc-dev"), deb("linux"), deb("linux-image-amd64")), "linux K unrated"},
		{bom("", excluded), "a N unrated not_shipped"},
		{bom("", excluded, "npm/a@1.0.0", excluded), "a N unrated"},
		{bom("", "cargo/a@1.0.0", "cargo/b@1.0.0"), "a I unrated unimportant; b G=I critical"},
	})
}

func TestAGuessedMavenGroupDoesNotHideAJar(t *testing.T) {
	checkScans(t, []string{
		osv("K", "", fix("Maven", "org.seaweed.kelp:kelp-io", "2.0")),
		osv("A", "", fix("Maven", "org.one:moss", "2.0")),
		osv("B", "", fix("Maven", "org.two:moss", "2.0")),
	}, []scanCase{
		{bom("", "maven/kelp-io/kelp-io@1.0"), "kelp-io:kelp-io K unrated"},
		{bom("", "maven/kelp.io/kelp-io@1.0"), "kelp.io:kelp-io K unrated"},
		{bom("", "maven/org.seaweed.kelp.osgi.Start/kelp-io@1.0"), "org.seaweed.kelp.osgi.Start:kelp-io K unrated"},
		{bom("", "maven/kelp-io/kelp-io@2.0"), ""},
		{bom("", "maven/com.seaweed.driver/kelp-io@1.0"), "com.seaweed.driver:kelp-io? group"},
		{bom("", "maven/The%20Foundation/kelp-io@1.0"), "The Foundation:kelp-io? group"},
		{bom("", "maven/moss/moss@1.0"), "moss:moss? group"},
		{bom("", "maven/org.unrelated/kelp-io@1.0"), ""},
		{bom("", "gradle/org.one/moss@1.0"), "org.one:moss A unrated"},
	})
}

func TestOnlyPackagesAreCounted(t *testing.T) {
	const system = `{"type": "operating-system", "name": "debian", "version": "12"}`
	const byOldTrivy = `{"spdxVersion": "SPDX-2.2",
		"relationships": [{"relationshipType": "DESCRIBE", "relatedSpdxElement": "image"}],
		"packages": [
			{"SPDXID": "image", "name": "shop:4"},
			{"SPDXID": "SPDXRef-OperatingSystem-1", "name": "alpine", "versionInfo": "3.17.0"},
			{"SPDXID": "SPDXRef-Application-2", "name": "gobinary", "sourceInfo": "bin/shop"},
			{"SPDXID": "SPDXRef-Application-3", "name": "vendored"},
			{"externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:apk/wolfi/b@1-r0"}]}]}`
	about := func(purl string) string {
		return cdxOf(`"component": {"name": "a", "purl": "pkg:`+purl+`"}`, `{"purl": "pkg:npm/b@1.0.0"}`)
	}

	checkScans(t, []string{osv("N", "", fix("npm", "a", ""))}, []scanCase{
		{about("npm/a@1.0.0"), "a N unrated"},
		{about("oci/a@sha256:0123"), ""},
		{about("generic/a"), ""},
		{byOldTrivy, "vendored? purl"},
		{bom("syft", "deb/debian/b@1-1?distro=12", system, `{"type": "file", "name": "/etc/b.conf"}`), ""},
		{bom("", "rpm/alma/b@1-1.el9", "rpm/alma/gpg-pubkey@b86b3716-61e69f29"), ""},
		{bom("", "npm/b@1.0.0", system), "debian? purl"},
		{bom("", "npm/b@1.0.0", `{"type": "file", "name": "vendored.jar", "version": "1.0"}`), "vendored.jar? purl"},
	})
}

func TestFurtherLanguagesAreMatched(t *testing.T) {
	record := osv("X", "",
		fix("Bitnami", "kelp", "1.2.3"),
		fix("SwiftURL", "github.com/sea/kelp", "1.2.3"),
		fix("CRAN", "kelp", "1.2-3"),
		fix("NuGet", "Kelp", "1.2.3"))

	checkScans(t, []string{record}, []scanCase{
		{bom("", "bitnami/kelp@1.2.2-9?distro=debian-12"), "kelp X unrated"},
		{bom("", "bitnami/kelp@1.2.3-0?distro=debian-12"), ""},
		{bom("", "swift/github.com/Sea/Kelp.git/kelp@1.2.2"), "github.com/sea/kelp X unrated"},
		{bom("", "cran/kelp@1.2-2"), "kelp X unrated"},
		{bom("", "dotnet/Kelp@1.2.2"), "Kelp X unrated"},
	})
}
