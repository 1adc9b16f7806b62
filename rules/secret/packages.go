package secret

import (
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// Packages have names such as passwd and js-tokens, and what follows such a name is not a password.
var (
	// packageID is a CPE, an SPDX id, or a package URL without its qualifiers, which may hold a real secret.
	packageID = lazyregexp.New(`\b(?:cpe:(?:2\.3:|/)[aho]:|SPDXRef-|pkg:[a-z][a-z0-9.+-]*/)[^\s"'<?]+`)
	// version may have a range's sign, an epoch and a release, as in 1:4.8.1-1ubuntu5.
	version = lazyregexp.New(`^[~^]?(?:\d+:)?v?\d+(?:\.\d+)+(?:[a-z]{1,8}\d*)?(?:[-+~._][A-Za-z0-9]{1,14})*$`)
)

// isPackageVersion reports whether value is a version, and label is the last word of a package's name.
// A version after the bare label and a colon, as in "password: 1.5rc1", still counts as a secret.
func isPackageVersion(text string, label, value Span) bool {
	endsLongerName := label.Start > 0 && strings.ContainsRune("-/.", rune(text[label.Start-1]))
	onlySpaced := strings.TrimSpace(text[label.End:value.Start]) == ""
	return (endsLongerName || onlySpaced) && version.MatchString(value.of(text))
}

// outsidePackageIDs removes the spans that start inside a package's id.
func outsidePackageIDs(text string, spans []Span) []Span {
	if len(spans) == 0 {
		return nil
	}
	ids := packageID.FindAllStringIndex(text, -1)
	return slices.DeleteFunc(spans, func(s Span) bool {
		_, inside := slices.BinarySearchFunc(ids, s.Start, compareToOffset)
		return inside
	})
}

// compareToOffset says whether a regexp's match is before an offset (-1), contains it (0) or is after it (1).
func compareToOffset(match []int, offset int) int {
	switch s := group(match, 0); {
	case s.End <= offset:
		return -1
	case s.Start > offset:
		return 1
	default:
		return 0
	}
}
