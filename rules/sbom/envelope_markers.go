package sbom

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// markerKeys are the keys that show what kind of object a JSON object is, in lower case.
var markerKeys = []string{
	"bomformat", "specversion", "$schema", "components", "spdxversion", "spdxid", "packages", "@context", "document",
	"subject", "predicatetype", "payloadtype", "messagesignature", "artifacts", "artifacttype", "@graph",
}

// markers are an object's members that have one of the markerKeys.
type markers map[string][]byte

func (m markers) has(key string) bool { return m[key] != nil }

func (m markers) text(key string) string { return strings.ToLower(scalarText(m[key])) }

func (m markers) mentions(key, text string) bool { return bytes.Contains(m[key], []byte(text)) }

// format returns 0 if the object is not a document. Some generators leave out the key that names the format.
func (m markers) format() format {
	switch {
	case m.text("bomformat") == "cyclonedx",
		m.mentions("$schema", "cyclonedx.org"),
		m.has("specversion") && m.has("components"):
		return formatCycloneDX
	case m.mentions("@context", "spdx.org/rdf/3"),
		m.mentions("@context", "spdx.github.io"),
		m.mentions("@graph", `"SpdxDocument"`):
		return formatSPDX3
	case m.has("spdxversion"), m.has("spdxid") && m.has("packages"):
		return formatSPDX2
	case m.mentions("@context", "openvex.dev"):
		return formatOpenVEX
	case m.mentions("document", `"csaf_version"`):
		return formatCSAF
	}
	return 0
}

// explainUnsupported says what an object without a document is. It returns nil if that is not known.
func (m markers) explainUnsupported() error {
	const noDocument = "with no SBOM or VEX document in it"
	switch {
	case m.has("predicatetype"):
		return fmt.Errorf("is an attestation of the type %.100q, %s", m.text("predicatetype"), noDocument)
	case m.has("messagesignature"):
		return errors.New("is a Sigstore bundle that holds only a signature; give the file that was signed")
	case m.has("payloadtype"):
		return fmt.Errorf("is an envelope of the type %.100q, %s", m.text("payloadtype"), noDocument)
	case m.has("artifacttype") && !m.has("subject"):
		return errors.New("is Trivy's own report, not an SBOM; run trivy with --format cyclonedx")
	case m.has("artifacts"):
		return errors.New("is in Syft's or Docker Scout's own format; " +
			"export CycloneDX or SPDX, as with syft -o cyclonedx-json")
	}
	return nil
}
