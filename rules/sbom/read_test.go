package sbom_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"prodsec/rules/sbom"
)

const (
	// sampleComponents is what each of the sample documents lists.
	sampleComponents = "blob 3 no package URL, npm inner 2.0, npm outer 1.0.0"

	cdxJSON = `{"bomFormat": "CycloneDX", "specVersion": "1.7",
	"metadata": {"tools": {"components": [{"name": "tool", "purl": "pkg:npm/tool@1.0.0"}]},
		"component": {"type": "file", "name": "app"}},
	"components": [
		{"name": "outer", "purl": "pkg:npm/outer@1.0.0",
			"components": [{"name": "inner", "version": "2.0", "purl": "pkg:npm/inner"}]},
		{"name": "outer", "purl": "pkg:npm/outer@1.0.0?again=1"},
		{"name": "blob", "version": 3, "purl": "pkg:/"}]}`
	cdxXML = `<?xml version="1.0" encoding="UTF-16"?>
	<bom xmlns="http://cyclonedx.org/schema/bom/1.2">
	<metadata><component><name>app</name></component></metadata>
	<components>
		<component><name>outer</name><purl>pkg:npm/outer@1.0.0</purl>
			<components><component><name>inner</name><version>2.0</version><purl>
				pkg:npm/inner
			</purl></component></components></component>
		<component><name>blob</name><version>3</version></component>
	</components></bom>`
	spdxJSON = `{"spdxVersion": "SPDX-2.3", "name": "app", "packages": [
		{"SPDXID": "no prefix", "name": "outer", "externalRefs": [
			{"referenceType": "cpe23Type", "referenceLocator": "cpe:2.3:a"},
			{"referenceCategory": "PACKAGE_MANAGER", "referenceType": "purl",
				"referenceLocator": "pkg:npm/outer@1.0.0"}]},
		{"name": "inner", "versionInfo": "2.0",
			"externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:npm/inner"}]},
		{"name": "blob", "versionInfo": "3", "externalRefs": "none"}]}`
	tagValue = `# made by: <text> a tool
SPDXVersion: SPDX-2.2
PackageName: outer
PackageComment: <text>Not these:
PackageName: decoy
ExternalRef: PACKAGE-MANAGER purl pkg:npm/decoy@1.0.0</text>
ExternalRef: PACKAGE-MANAGER purl pkg:npm/outer@1.0.0

PackageName: inner
PackageVersion: 2.0
ExternalRef: PACKAGE_MANAGER purl pkg:npm/inner
PackageName: blob
PackageVersion: 3
`
)

var documents = []string{
	cdxJSON,
	cdxXML,
	spdxJSON,
	`{"sbom": ` + spdxJSON + `}`,
	`{"_type": "x", "predicate": ` + cdxJSON + `}`,
	tagValue,
}

func mustRead(t *testing.T, text string) sbom.Document {
	t.Helper()
	d, err := sbom.Read([]byte(text))
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return d
}

// A refusal is a file that Read must refuse, and a part of the error's text.
type refusal struct{ text, cause string }

func checkRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		if _, err := sbom.Read([]byte(r.text)); err == nil || !strings.Contains(err.Error(), r.cause) {
			t.Errorf("%.60q: got %v, want %q", r.text, err, r.cause)
		}
	}
}

func describe(c sbom.Component) string {
	words := strings.Fields(fmt.Sprint(c.Ecosystem, " ", c.Label(), " ", c.Gap))
	return strings.Join(words, " ")
}

func TestEveryFormatGivesTheSameComponents(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, text := range documents {
		wide, err := utf16.String(text)
		if err != nil {
			t.Fatal(err)
		}

		for how, saved := range map[string]string{
			"plain":           text,
			"byte order mark": "\ufeff" + text,
			"CRLF":            "\r\n" + strings.ReplaceAll(text, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(text, "\n", "\r"),
			"UTF-16":          wide,
		} {
			if got := listed(saved); got != sampleComponents {
				t.Errorf("%.30q, %s: got %q", text, how, got)
			}
		}
	}
}

func TestWhatIsNotAnSBOMIsRefusedWithTheCause(t *testing.T) {
	const (
		jsonHead = `{"bomFormat": "CycloneDX", "specVersion": "1.5", `
		xmlHead  = `<bom xmlns="http://cyclonedx.org/schema/bom/1.5">`
	)
	nested := func(depth int) string {
		return jsonHead + strings.Repeat(`"components": [{`, depth) + strings.Repeat(`}]`, depth) + `}`
	}

	checkRefusals(t, []refusal{
		{" \n", "is empty"},
		{"{}", "is not an SBOM"},
		{`[{"name": "x"}]`, "is not an SBOM"},
		{`{"name": "app", "packages": {}}`, "is not an SBOM"},
		{"name,version\nx,1", "is not an SBOM"},
		{"<!DOCTYPE html><html><p></html>", "is not an SBOM"},
		{"\x1f\x8b\x08", "archive"},
		{cdxJSON[:200], "cut short: on line 4"},
		{"// ours\n" + cdxJSON, "before its JSON"},
		{cdxXML[:300], "cut short"},
		{tagValue[:100], "never closed"},
		{jsonHead + `"components": {"a": "b"}}`, "wrong type (object) at components"},
		{jsonHead + `"components": []}`, "lists no component"},
		{jsonHead + `"vulnerabilities": [{}]}`, "VEX"},
		{openVEX, "VEX"},
		{nested(sbom.MaxDepth + 1), "more than 100 levels"},
		{nested(20000), "more than 100 levels"},
		{xmlHead + strings.Repeat("<components><component>", 20000), "more than 100 levels"},
		{`{"bomFormat": "CycloneDX", "specVersion": "2.0"}`, "only 1.x"},
		{`{"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld"}`, "SPDX 3"},
	})
	if _, err := sbom.Read([]byte(nested(sbom.MaxDepth))); err != nil {
		t.Error("at the limit:", err)
	}
}

func TestPackageURLs(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, c := range []struct{ purl, want string }{
		{"pkg:pypi/Zope.Interface_x@5.3", "PyPI zope-interface-x 5.3"},
		{"pkg:npm/%40scope/name@1.0.0", "npm @scope/name 1.0.0"},
		{"pkg:npm/@scope/name@1.0.0", "npm @scope/name 1.0.0"},
		{"pkg:npm/@scope%2Fname@1.0.0", "npm @scope/name 1.0.0"},
		{"pkg:npm/%40scope%2Fname@1.0.0", "npm @scope/name 1.0.0"},
		{"pkg:npm/@scope/name", "npm @scope/name no usable version"},
		{"pkg:npm/name@1.0.0?download_url=100%", "npm name 1.0.0"},
		{"pkg:maven/org.example/core@2.0-beta9?type=jar", "Maven org.example:core 2.0-beta9"},
		{"pkg:golang/example.com/Big/jwt@v5.2.1#v5", "Go example.com/big/jwt/v5 v5.2.1"},
		{"pkg:golang/example.com/x@v1.0.0?type=module#cmd/x", "Go example.com/x v1.0.0"},
		{"pkg:golang/example.com/x@v2.0.0%2Bincompatible", "Go example.com/x v2.0.0+incompatible"},
		{"pkg:golang/std@go1.21.6", "Go stdlib go1.21.6"},
		{"pkg:composer/vendor/name@v1.2", "Packagist vendor/name v1.2"},
		{"pkg:deb/debian/libx@1-2?distro=debian-12.4", "Debian:12 libx 1-2"},
		{"pkg:deb/ubuntu/libx@1-2?distro=jammy", "Ubuntu:22.04 libx 1-2"},
		{"pkg:apk/alpine/libx@1.0-r1?distro=3.19.1", "Alpine:v3.19 libx 1.0-r1"},
		{"pkg:deb/debian/libx@1-2", "Debian of unknown release libx 1-2 no advisories for its ecosystem"},
		{"pkg:github/actions/checkout@v4", "github actions/checkout v4 no advisories for its ecosystem"},
		{"pkg:maven/core@1.0", "Maven core 1.0 no package URL"},
		{"pkg:npm/name", "npm name no usable version"},
		{"pkg:npm/name@%5E1.2.3", "npm name ^1.2.3 no usable version"},
		{"pkg:npm/name@1.x", "npm name 1.x no usable version"},
		{"pkg:npm/name@1.0.0%20-%202.0.0", "npm name 1.0.0 - 2.0.0 no usable version"},
		{"pkg:golang/example.com/x@(devel)", "Go example.com/x (devel) no usable version"},
		{"pkg:cargo/name@" + commit, "crates.io name " + commit + " no usable version"},
		{"pkg:npm/a%1B%5B2Jb@1.0.0", "npm a [2jb 1.0.0"},
	} {
		if got := describe(sbom.NewComponent(c.purl, "", "")); !strings.EqualFold(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.purl, got, c.want)
		}
	}
}

func TestAdvisoriesAreLookedUpUnderTheRightPackage(t *testing.T) {
	const (
		libssl      = "pkg:deb/debian/libssl3@3.0.11-1%2Bb1?distro=debian-12.4"
		libsslByCDX = `{"purl": "` + libssl + `", "properties": [
			{"name": "aquasecurity:trivy:SrcName", "value": "openssl"},
			{"name": "aquasecurity:trivy:SrcVersion", "value": "3.0.11"},
			{"name": "aquasecurity:trivy:SrcRelease", "value": "1"}]}`
		libsslBySPDX = "SPDXVersion: SPDX-2.3\n" +
			"PackageName: x\n" +
			"PackageSourceInfo: built package from: openssl 3.0.11-1\n" +
			"ExternalRef: PACKAGE-MANAGER purl " + libssl
	)
	cdx := func(components string) string {
		return `{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [` + components + `]}`
	}

	for _, c := range []struct{ text, want string }{
		{cdx(libsslByCDX), "debian:12/openssl 3.0.11-1"},
		{libsslBySPDX, "debian:12/openssl 3.0.11-1"},
		{cdx(`{"name": "x.io/a/net", "purl": "pkg:golang/x.io/a/net@v0.1.0#http2"}`), "x.io/a/net 0.1.0"},
		{cdx(`{"name": "x.io/a/sdk/s3", "purl": "pkg:golang/x.io/a/sdk@v0.1.0#s3"}`), "x.io/a/sdk/s3 0.1.0"},
		{cdx(`{"purl": "pkg:golang/x.io/net/http2@v1?type=package"}`), "x.io/net/http2 1 no package URL"},
		{
			cdx(`{"purl": "pkg:golang/x.io/net@v1",
				"components": [{"purl": "pkg:golang/x.io/net/h@v1?type=package"}]}`),
			"x.io/net 1",
		},
		{cdx(`{"purl": "pkg:pypi/requests%5Bsocks%5D@2.19.0"}`), "requests 2.19.0"},
		{
			cdx(`{"purl": "pkg:npm/a@1.0.0", "components": {"purl": "pkg:npm/b@1.0.0"}}`),
			"(components that are not written as a list) no package URL a 1.0.0",
		},
	} {
		var words []string
		for _, component := range mustRead(t, c.text).Components {
			key := sbom.PackageKey(component.Ecosystem, cmp.Or(component.Source, component.Name))
			version := cmp.Or(component.SourceVersion, component.Ordinal)
			words = append(words, strings.Fields(key+" "+version+" "+string(component.Gap))...)
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.text, got, c.want)
		}
	}
}

func TestMainModuleWithoutARealVersionIsNotAssessed(t *testing.T) {
	d := mustRead(t, `{"bomFormat": "CycloneDX", "specVersion": "1.5",
		"metadata": {"component": {"name": "example.com/app"}},
		"components": [
			{"purl": "pkg:golang/example.com/app@v0.0.0-20270101000000-abcdef123456"},
			{"purl": "pkg:golang/example.com/lib@v0.0.0-20270101000000-abcdef123456"}]}`)
	if d.Components[0].Gap != sbom.NoVersion || d.Components[1].Gap != "" {
		t.Errorf("got %+v", d.Components)
	}
}

// FuzzRead checks that every component that is read can be matched and shown.
func FuzzRead(f *testing.F) {
	for _, text := range documents {
		f.Add([]byte(text))
	}
	for _, purl := range []string{
		"maven/a/b@1.0.Final",
		"pypi/a@1!2.0rc1",
		"golang/std@go1.21rc2",
		"gem/a@1.a",
		"nuget/a@1.0-x",
		"composer/a/b@1.0-p1",
		"pub/a@1.0.0+1",
		"deb/debian/a@1:2~3-4?distro=12&upstream=b%401",
		"apk/alpine/a@1.2_rc3-r4?distro=3.19",
		"rpm/rocky/a@1-2.el9?distro=9&epoch=1",
	} {
		f.Add([]byte("SPDXVersion: SPDX-2.3\nPackageName: a\nExternalRef: PACKAGE-MANAGER purl pkg:" + purl))
	}

	f.Fuzz(func(t *testing.T, content []byte) {
		d, err := sbom.Read(content)
		if (err == nil) == (d.Format == "") {
			t.Fatalf("format %q with error %v", d.Format, err)
		}
		for _, c := range d.Components {
			c.Below("1.2.3") // it must not panic
			if c.Gap == "" && !isFoundByAnyAdvisory(c) {
				t.Errorf("cannot be matched: %+v", c)
			}
			if strings.ContainsAny(c.Ecosystem+c.Label(), "\x00\x1b\n") {
				t.Errorf("cannot be shown: %+v", c)
			}
		}
	})
}
