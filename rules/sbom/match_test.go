package sbom_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules/sbom"
)

// record makes an OSV record. Events are written as "introduced=0 fixed=1.2".
func record(head, ecosystem, name, events, more string) string {
	var list []string
	for event := range strings.FieldsSeq(events) {
		kind, version, _ := strings.Cut(event, "=")
		list = append(list, fmt.Sprintf(`{%q: %q}`, kind, version))
	}

	const format = `{%s, "affected": [{
		"package": {"ecosystem": %q, "name": %q},
		"ranges": [{"type": "ECOSYSTEM", "events": [%s]}, {"type": "GIT", "events": [{"introduced": "0"}]}]
		%s}]}`
	return fmt.Sprintf(format, head, ecosystem, name, strings.Join(list, ","), more)
}

// An index holds one feed's advisories in memory.
type index []sbom.Advisory

func indexOf(t *testing.T, feed string, records ...string) (all index) {
	t.Helper()
	for _, text := range records {
		advisories, _, err := sbom.ReadOSV(feed, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, advisories...)
	}
	return all
}

func (x index) ByKey(key string) ([]sbom.Advisory, error) {
	return slices.DeleteFunc(slices.Clone(x), func(a sbom.Advisory) bool { return a.Key() != key }), nil
}

func (x index) ByArtifact(artifact string) ([]sbom.Advisory, error) {
	return slices.DeleteFunc(slices.Clone(x), func(a sbom.Advisory) bool { return a.Artifact() != artifact }), nil
}

func match(t *testing.T, purl string, records ...string) string {
	t.Helper()
	c := sbom.NewComponent(purl, "", "")
	m, err := c.Match(indexOf(t, sbom.Feed(c.Ecosystem), records...))
	if err != nil {
		t.Fatal(err)
	}

	var found []string
	for _, f := range m.Findings {
		line := fmt.Sprint(strings.Join(f.IDs, "="), " ", f.Severity, " ", f.Fixed)
		found = append(found, strings.TrimSpace(line))
	}
	return strings.Join(found, "; ")
}

func TestVersionsAreInsideOrOutside(t *testing.T) {
	for _, c := range []struct{ ecosystem, name, events, purl, inside, outside string }{
		{"PyPI", "Py_YAML", "introduced=0 fixed=5.4", "pypi/py.yaml@%s", "5.3 5.4rc1", "5.4.0 5.10"},
		{"npm", "client", "introduced=0", "npm/@cloud/client@%s", "", "1.0.0"},
		{
			"Maven", "g:a", "introduced=2.0-beta9 fixed=2.17.1", "maven/g/a@%s",
			"2.0-beta9 2.0 2.17.0.Final-redhat-1",
			"2.0-beta8 2.17.1 2.17.1.RELEASE 2.17.1.redhat-00002",
		},
		{"Maven", "g:a", "introduced=0 fixed=12.10.2.jre11", "maven/g/a@%s", "12.10.1.jre11 12.10.2", "12.10.2.jre11"},
		{
			"Go", "example.com/Big", "introduced=0 fixed=29.4.3", "golang/example.com/big@%s",
			"v0.0.0-20200101000000-abcdef123456 29.4.2 v29.4.2+incompatible",
			"v29.4.3+incompatible",
		},
		{
			"Go", "stdlib", "introduced=1.21.0-0 fixed=1.21.7", "golang/stdlib@%s",
			"go1.21.6 1.21.6 go1.21 go1.21rc2 1.21.6%20X:boringcrypto",
			"go1.21.7 go1.20.1",
		},
		{"Go", "go", "introduced=0", "golang/example.com/json/go@%s", "", "v1.0.0"},
		{
			"Go", "x.io/a", "fixed=1.5.10 introduced=1.5.0 fixed=1.4.13 introduced=0", "golang/x.io/a@%s",
			"v1.4.12 v1.5.9",
			"v1.4.13 v1.5.10",
		},
		{"PyPI", "a", "introduced=1 introduced=2 fixed=3", "pypi/a@%s", "1.5 2.5", "0.9 3"},
		{"PyPI", "a", "introduced=2 fixed=2 introduced=1 fixed=3", "pypi/a@%s", "1 2", "3"},
		{"npm", "a", "introduced=1.0.0 fixed=1.5.0 introduced=2.0.0 fixed=2.0.0", "npm/a@%s", "1.0.0", "2.0.0 3.0.0"},
		{
			"Bitnami", "a", "introduced=1.8.0-20 last_affected=1.8.0-300", "bitnami/a@%s",
			"1.8.0-100 1.8.0",
			"1.8.0-301 1.8.1-1",
		},
		{"Bitnami", "a", "introduced=1.8.0 last_affected=1.9.0", "bitnami/a@%s", "1.8.0-0 1.9.0-4", "1.7.9-9 1.9.1-0"},
		{"npm", "a", "last_affected=1.2.0 introduced=1.2.0", "npm/a@%s", "1.2.0", "1.1.9 1.2.1"},
		{"npm", "a", "introduced=1.0.0 limit=2.0.0", "npm/a@%s", "1.9.0", "2.0.0"},
		{
			"Debian:12", "src", "introduced=0 fixed=1:3.0-2", "deb/debian/bin@%s?distro=debian-12&upstream=src",
			"1:3.0-1 9.0-1",
			"1:3.0-2",
		},
		{"Debian:11", "src", "introduced=0", "deb/debian/src@%s?distro=debian-12", "", "1.0"},
		{"Ubuntu:22.04:LTS", "a", "introduced=0 fixed=2", "deb/ubuntu/a@%s?distro=ubuntu-22.04", "1", "2"},
		{
			"AlmaLinux:9", "a", "introduced=0 fixed=1:3.0-2.el9", "rpm/almalinux/a@%s?distro=almalinux-9.3&epoch=1",
			"3.0-1.el9",
			"3.0-2.el9",
		},
	} {
		advisory := record(`"id": "X-1"`, c.ecosystem, c.name, c.events, "")
		check := func(versions string, wantAffected bool) {
			for version := range strings.FieldsSeq(versions) {
				purl := "pkg:" + fmt.Sprintf(c.purl, version)
				if gap := sbom.NewComponent(purl, "", "").Gap; gap != "" {
					t.Errorf("%s is not assessed: %s", purl, gap)
				}
				if got := match(t, purl, advisory); (got != "") != wantAffected {
					t.Errorf("%s in %s: got %q", purl, c.events, got)
				}
			}
		}
		check(c.inside, true)
		check(c.outside, false)
	}
}

func TestRecordsAreMergedAndRated(t *testing.T) {
	of := func(head string) string {
		return record(head, "npm", "a", "introduced=0 fixed=2.0.0 introduced=3.0.0 fixed=4.0.0", "")
	}
	rated := func(kind, vector string) string {
		return of(`"id": "A", "severity": [{"type": "` + kind + `", "score": "` + vector + `"}]`)
	}
	const cvss4 = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"

	for want, records := range map[string][]string{
		"":          {of(`"id": "A", "withdrawn": "2027-01-01T00:00:00Z"`)},
		"A unrated": {record(`"id": "A"`, "npm", "a", "", `, "versions": ["v1.0.0"]`)},
		"A unrated 2.0.0; B unrated 2.0.0": {
			of(`"id": "A", "related": ["B"], "upstream": ["U"]`),
			of(`"id": "B", "upstream": ["U"]`),
		},
		"A=B=C=X=Y medium 2.0.0": {
			of(`"id": "A", "aliases": ["X"]`),
			of(`"id": "B", "aliases": ["Y"], "database_specific": {"severity": "MODERATE"}`),
			of(`"id": "C", "aliases": ["X", "Y"]`),
		},
		"A=B unrated 2.1.0": {
			record(`"id": "B", "aliases": ["A"]`, "npm", "a", "introduced=0 fixed=2.1.0", ""),
			of(`"id": "A"`),
		},
		"A critical 2.0.0":          {rated("CVSS_V4", cvss4)},
		"A low 2.0.0":               {rated("CVSS_V3", "CVSS:3.0/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N")},
		"A high 2.0.0":              {rated("CVSS_V2", "AV:N/AC:L/Au:N/C:C/I:C/A:C")},
		"A unrated 2.0.0":           {rated("CVSS_V3", "nonsense")},
		"MAL-2027-1 critical 2.0.0": {of(`"id": "MAL-2027-1"`)},
	} {
		if got := match(t, "pkg:npm/a@1.0.0", records...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSearchNames(t *testing.T) {
	for purl, names := range map[string]string{
		"pkg:maven/org.example/log-core@1":     "log-core LOG_CORE org.example:log-core org.example/log-core",
		"pkg:golang/example.com/x/jwt/v5@v5.0": "jwt jwt/v5 example.com/x/jwt",
		"pkg:npm/%40scope/name@1.0.0":          "name @scope/name",
	} {
		c := sbom.NewComponent(purl, "", "")
		for name := range strings.FieldsSeq(names) {
			if !c.HasName(name) || sbom.ShortName(name) != sbom.ShortName(c.Name) {
				t.Errorf("%s is not found as %s", purl, name)
			}
			for _, wrong := range []string{"other/" + name, name[1:]} {
				if c.HasName(wrong) {
					t.Errorf("%s is found as %s", purl, wrong)
				}
			}
		}
	}
}

// everything is an index in which one advisory affects every version of every package.
type everything struct{ index }

func (everything) ByKey(string) ([]sbom.Advisory, error) {
	ranges := [][]sbom.Event{{{Introduced: "0"}}, {{Introduced: "1.0"}, {Fixed: "2.0"}}}
	return []sbom.Advisory{{IDs: []string{"X-1"}, Ranges: ranges}}, nil
}

func isFoundByAnyAdvisory(c sbom.Component) bool {
	m, err := c.Match(everything{})
	return err == nil && len(m.Findings) == 1
}

func TestRangesPlaceholdersAndCommitsAreNotVersions(t *testing.T) {
	longest := "1." + strings.Repeat("0", 119)
	for _, text := range []string{"1", "v1.2.3", "20270101", "1.0-1abcdef", "1.xyz", longest} {
		if !sbom.IsVersion(text) {
			t.Errorf("%q is refused", text)
		}
	}
	for _, text := range []string{"", "^1.2", "1.x", "1.X.3", "1.+", "1abcdef0", "123456a", longest + "0"} {
		if sbom.IsVersion(text) {
			t.Errorf("%q is taken for a version", text)
		}
	}
}
