package config

import (
	"embed"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

//go:embed sample_evidence
var sampleEvidence embed.FS

// SampleFile returns the content of a file that the evidence of [Sample] names.
func SampleFile(name string) ([]byte, error) {
	return sampleEvidence.ReadFile("sample_evidence/" + name)
}

// SampleAdvisories returns fictional advisories for the packages in the sample's SBOMs.
// No real id is like theirs, because GitHub's ids have no vowels and no 0 or 1.
func SampleAdvisories() []sbom.Advisory {
	return []sbom.Advisory{
		{
			IDs:       []string{"GHSA-demo-0000-0001"},
			Summary:   "Fictional: quillstream runs a command that is hidden in a logged message",
			Severity:  rules.Critical,
			Score:     9.8,
			Ecosystem: sbom.Sample,
			Name:      "quillstream",
			Ranges:    fixedIn("2.4.0"),
		},
		{
			IDs:       []string{"GHSA-demo-0000-0002"},
			Summary:   "Fictional: marzipan-xml reads local files that a document names",
			Severity:  rules.High,
			Score:     7.5,
			Ecosystem: sbom.Sample,
			Name:      "marzipan-xml",
			Ranges:    fixedIn("1.4.2"),
		},
		{
			IDs:       []string{"GHSA-demo-0000-0003"},
			Summary:   "Fictional: tinyferry keeps its cookies when it is redirected to another host",
			Severity:  rules.Medium,
			Score:     5.3,
			Ecosystem: sbom.Sample,
			Name:      "tinyferry",
			Ranges:    fixedIn("1.0.0"),
		},
		{
			IDs:       []string{"GHSA-demo-0000-0004"},
			Summary:   "Fictional: orchard-auth accepts a session that has expired",
			Severity:  rules.High,
			Score:     8.1,
			Ecosystem: sbom.Sample,
			Name:      "orchard-auth",
			Ranges:    fixedIn("3.0.5"),
		},
	}
}

func fixedIn(version string) [][]sbom.Event {
	return [][]sbom.Event{{{Introduced: "0"}, {Fixed: version}}}
}
