package sbom

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

// A Subject is what an SBOM says that it is about. A VEX file uses it to name the product and its parts.
type Subject struct {
	// Names are the product's plain names, package URLs or references.
	Names   []string `json:"names,omitempty"`
	Version string   `json:"version,omitempty"`
	// Aliases are other names of its image: its tags, and what the file's envelope calls it.
	Aliases []string `json:"aliases,omitempty"`
	// Digests are the digests that the file gives outside any name, as sha256:HEX.
	Digests []string `json:"digests,omitempty"`
	// Refs maps a reference to its package URL. It leaves out a reference that is itself a package URL.
	Refs map[string]string `json:"refs,omitempty"`
}

// maxAliases limits each of a subject's lists.
const maxAliases = 100

func (s *Subject) addAlias(name string) { s.Aliases = appendNew(s.Aliases, printable(name)) }

// addDigest adds a SHA-256 sum, with or without its prefix.
func (s *Subject) addDigest(sum string) {
	sum = strings.TrimPrefix(strings.TrimSpace(sum), "sha256:")
	for _, digest := range digestsIn("sha256:" + sum) {
		s.Digests = appendNew(s.Digests, digest)
	}
}

// addNotes adds an image's names and digests from the properties in which Trivy and cdxgen give them.
func (s *Subject) addNotes(properties []property) {
	for _, p := range properties {
		key := p.Name[strings.LastIndex(p.Name, ":")+1:]
		switch key {
		case "RepoTag", "RepoDigest", "Reference":
			s.addAlias(p.Value)
		case "ImageID", "Id":
			s.addDigest(p.Value)
		}
	}
}

var digestPattern = lazyregexp.New(`(?i)\bsha256(?::|%3a|%253a)([0-9a-f]{6,64})\b`)

// digestsIn finds the digests in names, package URLs and versions, and returns each as sha256:HEX.
func digestsIn(texts ...string) (digests []string) {
	for _, text := range texts {
		if found := digestPattern.FindStringSubmatch(text); found != nil {
			digests = append(digests, "sha256:"+strings.ToLower(found[1]))
		}
	}
	return digests
}

func hasDigest(text string) bool { return digestPattern.MatchString(text) }

// digests returns all the subject's digests. An image has several: its manifest's, its index's and its id.
func (s Subject) digests() []string {
	return digestsIn(slices.Concat(s.Names, s.Aliases, s.Digests, []string{s.Version})...)
}

// IsSameBuild reports whether both subjects have the same version and the same digests.
func (s Subject) IsSameBuild(other Subject) bool {
	own := slices.Sorted(slices.Values(s.digests()))
	others := slices.Sorted(slices.Values(other.digests()))
	return s.Version == other.Version && slices.Equal(own, others)
}

// sharedWith returns the subject of a file that holds both SBOMs. It keeps only what is true of both,
// so that a statement about one image does not apply to another.
func (s Subject) sharedWith(other Subject) Subject {
	own, others := s.digests(), other.digests()
	scope := s.Scope()
	sameScope := scope == other.Scope()
	sameImage := rules.ShareAnID(own, others)
	noDigests := len(own) == 0 && len(others) == 0
	sameBuild := noDigests && sameScope && s.Version == other.Version

	switch {
	case sameImage || sameBuild:
		for _, digest := range others {
			s.addDigest(digest)
		}
		if s.Refs == nil {
			s.Refs = map[string]string{}
		}
		maps.Copy(s.Refs, other.Refs)
		return s
	case sameScope:
		return Subject{Names: nonEmpty(scope)}
	default:
		return Subject{}
	}
}

// isNamed reports whether name, which may be a package URL, is the subject's.
func (s Subject) isNamed(name string) bool {
	name = strings.ToLower(plainName(name))
	if name == "" {
		return false
	}
	return slices.ContainsFunc(s.Names, func(own string) bool { return strings.ToLower(plainName(own)) == name })
}

// plainName returns the name in a package URL. It returns any other name unchanged.
func plainName(name string) string {
	if isPURL(name) {
		return NewComponent(name, "", "").Name
	}
	return name
}
