package sbom_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

const (
	vexHead = `{"@context": "https://openvex.dev/ns/v0.2.0", "timestamp": "2027-01-02T00:00:00Z", "statements": [`
	openVEX = vexHead + `{"vulnerability": {"name": "GHSA-1"},
		"status": "not_affected", "justification": "component_not_present",
		"products": [{"@id": "pkg:golang/example.com/app", "subcomponents": [{"@id": "pkg:npm/lib"}]}]}]}`
	cdxVEXInXML = `<bom xmlns="http://cyclonedx.org/schema/bom/1.4"><vulnerabilities><vulnerability>
		<id>CVE-1</id>
		<analysis><state>resolved</state></analysis>
		<affects><target><ref>pkg:npm/lib@1.0.0</ref></target></affects>
	</vulnerability></vulnerabilities></bom>`
)

var (
	target = sbom.Target{
		Name:          "Big App",
		Version:       "4.2",
		RepositoryURL: "https://git.example.com/team/big.git",
		Subjects: []sbom.Subject{{
			Names: []string{"example.com/app", "root-ref"},
			Refs:  map[string]string{"ref 7": "pkg:npm/lib@1.0.0"},
		}},
	}
	finding = rules.Finding{
		Package: rules.Package{Ecosystem: "npm", Name: "lib", Version: "1.0.0"},
		IDs:     []string{"CVE-1", "GHSA-1"},
	}
)

func mustReadVEX(t *testing.T, text string) []sbom.Statement {
	t.Helper()
	statements, err := sbom.ReadVEX([]byte(text))
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return statements
}

func TestStatementsApplyOnlyToWhatTheyName(t *testing.T) {
	edited := func(from, to string) string { return strings.Replace(openVEX, from, to, 1) }
	fixed := func(products string) string {
		return vexHead + `{"vulnerability": "cve-1", "status": "fixed", "products": [` + products + `]}]}`
	}
	cdx := func(component, state, affects string) string {
		return `{"bomFormat": "CycloneDX", "specVersion": "1.4", "metadata": {"component": {` + component + `}},
			"vulnerabilities": [{"id": "SNYK-1", "references": [{"id": "CVE-1"}],
				"analysis": {"state": "` + state + `"}, "affects": [` + affects + `]}]}`
	}
	const (
		own           = `"name": "big app", "bom-ref": "me"`
		affectedLater = vexHead + `
			{"vulnerability": "CVE-1", "status": "affected", "products": ["Big App"],
				"timestamp": "2027-02-01T00:00:00Z"},
			{"vulnerability": "cve-1", "status": "fixed", "products": ["Big App"]}]}`
	)

	for _, c := range []struct {
		text string
		want rules.Outcome
	}{
		{openVEX, rules.NotAffected},
		{cdxVEXInXML, rules.Fixed},
		{edited("GHSA-1", "GHSA-2"), ""},
		{edited("com/app", "com/other"), ""},
		{edited("npm/lib", "npm/lib@1.0.1"), ""},
		{edited("npm/lib", "pypi/lib"), ""},
		{edited("component_not_present", ""), rules.Affected},
		{edited(`[{"@id": "pkg:npm/lib"}]`, `"lib"`), ""},
		{edited("golang/example.com/app", "npm/lib2"), ""},

		{fixed(`"pkg:oci/big-app@v4.2"`), rules.Fixed},
		{fixed(`"pkg:oci/big-app@4.1"`), ""},
		{fixed(`"pkg:golang/git.example.com/team/big"`), rules.Fixed},
		{fixed(`"pkg:npm/lib@1.0.0"`), rules.Fixed},
		{fixed(`"pkg:npm/lib@2.0.0"`), ""},
		{fixed(`"pkg:oci/big-app?tag=1.0"`), ""},
		{fixed(`"pkg:npm/%40another/big-app"`), ""},
		{fixed(`{}`), ""},
		{affectedLater, rules.Affected},

		{cdx(own, "false_positive", `{"ref": "me"}`), rules.NotAffected},
		{cdx(own, "exploitable", `{"ref": "me"}`), rules.Affected},
		{cdx(own+`, "version": "4.1"`, "resolved", `{"ref": "me"}`), ""},
		{cdx(own, "resolved", `{"ref": "me", "versions": [{"version": "4.2"}]}`), rules.Fixed},
		{cdx(own, "resolved", `{"ref": "me", "versions": [{"version": "4.2", "status": "affected"}]}`), ""},
		{cdx(own, "resolved", `{"ref": "me", "versions": [{"range": "vers:npm/<4"}]}`), ""},
		{cdx(`"name": "other", "bom-ref": "me"`, "resolved", `{"ref": "me"}`), ""},
		{cdx(`"name": "other"`, "resolved", `{"ref": "pkg:npm/lib@1.0.0"}`), ""},
		{cdx("", "resolved", `{"ref": "urn:cdx:abc/1#ref%207"}`), rules.Fixed},
		{cdx("", "resolved", `{"ref": "urn:cdx:abc/1#root-ref"}`), rules.Fixed},
		{cdx("", "resolved", `{"ref": "pkg:npm/lib", "versions": [{"version": "2"}]}`), ""},
		{cdx("", "resolved", `{}`), ""},
	} {
		statements := mustReadVEX(t, "\ufeff"+c.text)
		if got, _ := target.Judge(statements, finding); got.Outcome != c.want {
			t.Errorf("%s\ngot %q, want %q", c.text, got.Outcome, c.want)
		}
	}
}

func TestWhatIsNotVEXIsRefused(t *testing.T) {
	for _, text := range []string{"", "{}", "words", "<html/>", cdxJSON, vexHead + "]}", openVEX[:100]} {
		if _, err := sbom.ReadVEX([]byte(text)); err == nil {
			t.Errorf("%.40q was taken", text)
		}
	}
}

// FuzzReadVEX checks that no file can decide a finding without naming it and giving a reason.
func FuzzReadVEX(f *testing.F) {
	for _, text := range []string{openVEX, cdxVEXInXML, cdxJSON} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		statements, err := sbom.ReadVEX(content)
		if err == nil && len(statements) == 0 {
			t.Fatal("taken as empty")
		}
		if s, ok := target.Judge(statements, finding); ok && s.Outcome != rules.Affected && s.Reason == "" {
			t.Errorf("%+v", s)
		}
		unnamed := finding
		unnamed.IDs = []string{string(content) + "!"}
		if s, ok := target.Judge(statements, unnamed); ok {
			t.Errorf("%+v", s)
		}
	})
}
