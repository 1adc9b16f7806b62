package sbom

import (
	"slices"
	"strings"
	"unicode"
)

// For a jar with no pom.properties, generators guess a group from its file name or its manifest.
// No advisory has that group, so the jar would look clean at any version.

// Artifact is a Maven package's name without its group, in lower case. It is empty for other ecosystems.
func (a Advisory) Artifact() string {
	if a.Ecosystem != maven {
		return ""
	}
	_, artifact, _ := strings.Cut(a.Key(), ":")
	return artifact
}

func (a Advisory) group() string { return mavenGroup(a.Key()) }

func mavenGroup(name string) string {
	group, _, _ := strings.Cut(name, ":")
	return group
}

func (c Component) matchInMaven(index Index) (Match, error) {
	key := PackageKey(maven, c.Name)
	exact, err := index.ByKey(key)
	if err != nil {
		return Match{}, err
	}
	if len(exact) > 0 {
		return Match{Findings: c.findingsIn(exact)}, nil
	}

	group, artifact, _ := strings.Cut(key, ":")
	candidates, err := index.ByArtifact(artifact)
	if err != nil {
		return Match{}, err
	}
	if len(candidates) == 0 {
		return Match{}, nil
	}

	// The two most common guesses show which package is meant: the real group with a suffix, or the artifact's name.
	namedAfterArtifact := inOneGroup(candidates) && slices.Equal(wordsOf(group), wordsOf(artifact))
	var certain, possible []Advisory
	for _, a := range candidates {
		switch {
		case namedAfterArtifact || strings.HasPrefix(group, a.group()+"."):
			certain = append(certain, a)
		case mayBeGuessFor(mavenGroup(c.Name), a.group(), artifact):
			possible = append(possible, a)
		}
	}

	if len(certain) == 0 && len(c.findingsIn(possible)) > 0 {
		return Match{Doubt: GuessedGroup}, nil
	}
	return Match{Findings: c.findingsIn(certain)}, nil
}

func inOneGroup(advisories []Advisory) bool {
	first := advisories[0].group()
	return !slices.ContainsFunc(advisories, func(a Advisory) bool { return a.group() != first })
}

// commonWords appear in so many groups that they do not identify a publisher.
var commonWords = []string{"org", "com", "net", "io", "dev", "github", "java", "core", "api", "client", "server"}

// mayBeGuessFor reports whether a group does not look like a real one, or shares a word with the known package.
func mayBeGuessFor(group, knownGroup, artifact string) bool {
	if !strings.Contains(group, ".") || strings.Contains(group, " ") || strings.ContainsFunc(group, unicode.IsUpper) {
		return true
	}

	known := wordsOf(knownGroup + "." + artifact)
	return slices.ContainsFunc(wordsOf(group), func(word string) bool {
		return slices.Contains(known, word) && !slices.Contains(commonWords, word)
	})
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return c == '.' || c == '-' || c == '_' })
}
