package sbom_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

var (
	imageSum = strings.Repeat("a1", 32)
	otherSum = strings.Repeat("b2", 32)
)

const (
	spdxYAML = `---
SPDXID: SPDXRef-DOCUMENT
spdxVersion: "SPDX-2.3"
packages:
- name: outer
  externalRefs:
  - {referenceType: &purl purl, referenceLocator: "pkg:npm/outer@1.0.0"}
- name: inner
  versionInfo: 2.0
  externalRefs: [{referenceType: *purl, referenceLocator: pkg:npm/inner}]
- name: blob
  versionInfo: 3
`
	spdxXML = `<Document><spdxVersion>SPDX-2.3</spdxVersion>
	<packages><name>outer</name><externalRefs>
		<referenceType>purl</referenceType><referenceLocator>pkg:npm/outer@1.0.0</referenceLocator>
	</externalRefs></packages>
	<packages><name>inner</name><versionInfo>2.0</versionInfo><externalRefs>
		<referenceType>purl</referenceType><referenceLocator>pkg:npm/inner</referenceLocator>
	</externalRefs></packages>
	<packages><name>blob</name><versionInfo>3</versionInfo></packages></Document>`
	spdx3 = `{"@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld", "@graph": [
	{"type": "software_Package", "spdxId": "urn:app", "name": "app", "software_primaryPurpose": "container"},
	{"type": "software_Package", "spdxId": "urn:1", "name": "outer", "software_packageUrl": "pkg:npm/outer@1.0.0"},
	{"type": "software_Package", "spdxId": "urn:2", "name": "inner", "software_packageVersion": "2.0",
		"externalIdentifier": [{"externalIdentifierType": "packageUrl", "identifier": "pkg:npm/inner"}]},
	{"type": "software_File", "spdxId": "urn:3", "name": "README"},
	{"type": "SpdxDocument", "spdxId": "urn:doc", "rootElement": ["urn:sbom"]},
	{"type": "software_Sbom", "spdxId": "urn:sbom", "rootElement": ["urn:app"],
		"element": ["urn:1", {"type": "ai_AIPackage", "name": "blob", "software_packageVersion": "3"}]}]}`
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inToto(kind, predicate string) string {
	return `{"_type": "https://in-toto.io/Statement/v1",
		"predicate": ` + predicate + `,
		"predicateType": "` + kind + `",
		"subject": [{"name": "hub.example.com/team/shop", "digest": {"sha256": "` + imageSum + `"}}]}`
}

func dsse(payload string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(payload))
	return `{"payloadType": "application/vnd.in-toto+json", "payload": "` + encoded + `",` +
		` "signatures": [{"sig": "AA=="}]}`
}

var provenance = dsse(inToto("https://slsa.dev/provenance/v1", `{"buildDefinition": {}}`))

// wrappings returns a document in every supported envelope, by the envelope's name.
func wrappings(document string) map[string]string {
	value := quoted(document)
	if document[0] == '{' {
		value = document
	}
	statement := inToto("https://example.com/doc", value)
	bundle := `{"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "verificationMaterial": {},
		"dsseEnvelope": ` + dsse(statement) + `}`
	// Question marks give the characters in which the two base64 alphabets differ.
	unusual := inToto("??????", value)

	return map[string]string{
		"plain":            document,
		"gzip":             gzipped(document),
		"in-toto":          statement,
		"Data":             dsse(inToto("custom", `{"Data": `+value+`, "Timestamp": ""}`)),
		"Data as text":     dsse(inToto("custom", `{"Data": `+quoted(document)+`}`)),
		"DSSE":             dsse(statement),
		"DSSE, no in-toto": dsse(document),
		"DSSE for URLs":    `{"payload": "` + base64.RawURLEncoding.EncodeToString([]byte(unusual)) + `"}`,
		"DSSE, escaped":    strings.ReplaceAll(dsse(unusual), "/", `\/`),
		"DSSE in gzip":     gzipped(dsse(statement)),
		"lines":            provenance + "\r\n" + dsse(statement) + "\r\n" + provenance + "\r\n",
		"bundle":           bundle,
		"bundles":          `{"attestations": [{"bundle": ` + bundle + `}]}`,
		"list":             `[{"attestation": {"bundle": ` + bundle + `}}]`,
		"platforms":        `{"linux/amd64": {"SPDX": ` + value + `}, "linux/arm/v7": {"SPDX": ` + value + `}}`,
	}
}

// listed describes the components of an SBOM, or returns the text of its error.
func listed(text string) string {
	d, err := sbom.Read([]byte(text))
	if err != nil {
		return err.Error()
	}

	var all []string
	for _, c := range d.Components {
		all = append(all, strings.TrimSpace(describe(c)+" "+string(c.Exemption)))
	}
	return strings.Join(all, ", ")
}

func TestEveryFormatIsReadInEveryWrapping(t *testing.T) {
	for _, document := range []string{
		cdxJSON, cdxXML, spdxJSON, tagValue, spdxYAML, spdxXML, spdx3,
		strings.Replace(cdxJSON, `"bomFormat": "CycloneDX",`, "", 1),
		strings.Replace(cdxJSON, `"specVersion": "1.7",`, "", 1),
		strings.Replace(spdxJSON, `"spdxVersion": "SPDX-2.3"`, `"SPDXID": "SPDXRef-DOCUMENT"`, 1),
	} {
		for how, text := range wrappings(document) {
			if got := listed(text); got != sampleComponents {
				t.Errorf("%.30q, %s: got %q", document, how, got)
			}
		}
	}
}

func TestVEXIsReadInEveryWrapping(t *testing.T) {
	named := target
	named.Subjects = []sbom.Subject{{Names: []string{"example.com/app"}, Digests: []string{"sha256:" + imageSum}}}

	for _, document := range []string{openVEX, cdxVEXInXML} {
		for how, text := range wrappings(document) {
			s, found := named.Judge(mustReadVEX(t, text), finding)
			if !found || s.Outcome == rules.Affected {
				t.Errorf("%.30q, %s: got %+v", document, how, s)
			}
		}
	}
}

func cdxOf(metadata string, components ...string) string {
	const format = `{"bomFormat": "CycloneDX", "specVersion": "1.6", "metadata": {%s}, "components": [%s]}`
	return fmt.Sprintf(format, metadata, strings.Join(components, ","))
}

func TestWhatAFileLists(t *testing.T) {
	const (
		a        = `{"purl": "pkg:npm/a@1.0.0"}`
		b        = `{"purl": "pkg:npm/b@1.0.0"}`
		excluded = `{"purl": "pkg:npm/a@1.0.0", "scope": "excluded"}`
		nested   = `{"components": [` + b + `, {"purl": "pkg:npm/c@1.0.0", "scope": "optional"}],
			"purl": "pkg:npm/a@1.0.0", "scope": "excluded"}`
	)
	for _, c := range []struct{ text, want string }{
		{dsse(cdxOf("", a)) + "\n" + dsse(openVEX) + "\n" + dsse(cdxOf("", b)), "npm a 1.0.0, npm b 1.0.0"},
		{cdxOf("", excluded) + cdxOf("", a), "npm a 1.0.0"},
		{cdxOf("", a) + "\nTerms of use", "npm a 1.0.0"},
		{cdxOf("", nested), "npm a 1.0.0 not_shipped, npm b 1.0.0, npm c 1.0.0"},
		{cdxOf(`"component": {"type": "library", "purl": "pkg:npm/a@1.0.0"}`), "npm a 1.0.0"},
		{
			cdxOf(`"component": {"type": "application", "purl": "pkg:npm/a@1.0.0"}`),
			"(what it depends on, which the file does not list) no package URL, npm a 1.0.0",
		},
	} {
		if got := listed(c.text); got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.text, got, c.want)
		}
	}
}

func TestWrappingThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	whole := dsse(cdxJSON)
	checkRefusals(t, []refusal{
		{provenance, `attestation of the type "https://slsa.dev/provenance/v1"`},
		{whole + "\n" + whole[:100], "cut short: on line 2"},
		{whole + dsse(cdxJSON[:200]), "cut short"},
		{whole + `{"payload": "!!!!"}`, "cannot be unpacked"},
		{gzipped(cdxJSON)[:150], "cut short"},
		{cdxOf("", "{}") + `, {"a": 1}]}`, "damaged"},
		{dsse(openVEX), "is a VEX document"},
		{"Verified OK\n" + whole, "before its JSON"},
		{"\xfd7zXZ\x00", "compressed with xz"},
		{"spdxVersion: [", "damaged"},
		{`{"messageSignature": {}}`, "only a signature"},
		{`{"artifacts": []}`, "Syft's"},
		{`{"ArtifactType": "filesystem"}`, "Trivy's own report"},
		{`<rdf:RDF xmlns:rdf="urn:rdf"/>`, "RDF/XML"},
		{whole + inToto("https://spdx.dev/Document", "{}"), "no such document"},
		{gzipped(strings.Repeat("\x00", 257) + "ustar"), "tar archive"},
		{strings.Repeat("[", 11) + whole + strings.Repeat("]", 11), "envelopes"},
	})
}

func TestEnvelopeNamesTheSubject(t *testing.T) {
	for own, want := range map[string]string{
		".":              "hub.example.com/team/shop",
		"/tmp/image.tar": "hub.example.com/team/shop",
		"cart:1.0":       "cart",
	} {
		document := cdxOf(`"component": {"name": "`+own+`"}`, `{"purl": "pkg:npm/a@1.0.0"}`)
		subject := mustRead(t, dsse(inToto("x", document))).Subject
		if subject.Scope() != want || !slices.Contains(subject.Digests, "sha256:"+imageSum) {
			t.Errorf("%s: got %q from %+v", own, subject.Scope(), subject)
		}
	}
}

func TestPackedTextCanBeSearched(t *testing.T) {
	contains := func(file, word string) bool {
		hasWord := func(text []byte) bool { return bytes.Contains(text, []byte(word)) }
		return strings.Contains(file, word) || sbom.AnyUnpacked([]byte(file), hasWord)
	}
	for how, file := range wrappings(cdxJSON) {
		if !contains(file, "again=1") {
			t.Errorf("%s: a word in the document is not found", how)
		}
		if contains(file, "kraken") {
			t.Errorf("%s: a word that is not in the document is found", how)
		}
	}
}
