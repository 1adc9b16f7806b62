// Package sbom reads SBOMs, advisories and VEX files, and matches components to advisories.
// It does no I/O and reads no clock.
//
// It fails closed. A file that is not an SBOM is an error, never an empty SBOM. A component that cannot be
// matched is kept with the reason, its [Gap]. The errors of [Read] and [ReadVEX] complete a sentence that
// begins with "the file".
//
// Reading a file, in the order in which the data flows:
//
//	read.go                     Read: start here
//	unpack.go, envelope*.go     remove gzip and attestation envelopes, and detect the format
//	decode.go, limits.go        decode long lists one item at a time, within a memory budget
//	json*.go, xml.go, yaml.go   the encodings
//	cyclonedx.go, spdx*.go      the formats, which all produce entries
//	entry.go, purl.go           turn an entry into a Component (component.go)
//	distro*.go                  the same for a Linux distribution's package: its release and its source
//	listing.go                  fill in what needs the whole file, and remove duplicates
//	subject.go, scope.go        what the SBOM is about
//
// Matching:
//
//	osv.go, severity.go         ReadOSV turns a record into an Advisory (advisory.go) for each package
//	kev_epss.go                 the feeds that say how likely an exploit is
//	match*.go                   Component.Match, and the special cases of Maven and distributions
//	version*.go                 parse versions, and compare them with an advisory's ranges
//	search.go                   find a component by the name that a person types
//
// VEX:
//
//	vex.go                      ReadVEX, with one vex_FORMAT.go for each format
//	vex_judge.go, vex_target.go choose the statement that decides a finding
package sbom
