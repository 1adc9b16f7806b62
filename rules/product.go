package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"prodsec/rules/lazyregexp"
)

// MaxOwners is how many owners a product can have.
const MaxOwners = 20

// A Product is something that a team ships.
type Product struct {
	ID            string    `json:"id"`
	Name          string    `json:"name"`
	Version       string    `json:"version"` // the current one
	Type          string    `json:"type"`
	Environment   string    `json:"environment"`
	Channel       string    `json:"channel"` // a Slack channel id, or #name
	RepositoryURL string    `json:"repository_url"`
	TestURL       string    `json:"test_url"` // restricted
	Owners        []Person  `json:"owners"`
	CreatedAt     time.Time `json:"created_at"`
	// Labels are the organisation's own groups, such as a business unit or a tier.
	Labels Labels `json:"labels,omitempty"`
	// KeepsVersions means that a sign-off does not end the earlier versions, as for what customers install.
	KeepsVersions bool `json:"keeps_versions,omitempty"`
	// RetiredAt is when it was taken out of service. It is zero for a product in service.
	RetiredAt time.Time `json:"retired_at,omitzero"`
	// MergedInto is the id of the product that took a retired one's place, if one did.
	MergedInto string `json:"merged_into,omitempty"`
	// Revision counts the entries of the product's history.
	Revision int `json:"revision"`
	// OpenQuestions are oldest first. They stay out of the JSON, which sign-offs freeze.
	OpenQuestions []OpenQuestion `json:"-"`
}

// IsRetired reports whether the product is out of service. One that has been merged into another is too.
func (p Product) IsRetired() bool { return !p.RetiredAt.IsZero() }

// OwnedBy reports whether who is one of the product's owners.
func (p Product) OwnedBy(who Person) bool { return slices.ContainsFunc(p.Owners, who.Is) }

// A Version is one release of a product, with the answers given for it.
type Version struct {
	Name      string    `json:"name"`
	Answers   Answers   `json:"answers"`
	CreatedAt time.Time `json:"created_at"`
}

// SameVersion treats v4.0, 4.0 and 4 as one version, since spreadsheets and people write all three.
func SameVersion(a, b string) bool {
	return a == b || VersionKey(a) == VersionKey(b)
}

// SharedVersionParts counts the parts with which two versions' names begin alike: 2 for 1.4 and v1.4.1.
func SharedVersionParts(a, b string) int {
	split := func(name string) []string { return strings.Split(strings.TrimPrefix(Fold(name), "v"), ".") }
	partsOfA, partsOfB := split(a), split(b)
	shared := 0
	for shared < min(len(partsOfA), len(partsOfB)) && partsOfA[shared] == partsOfB[shared] {
		shared++
	}
	return shared
}

// versionAffix matches a leading "v" or "version" with the digit after it, and trailing zeros.
var versionAffix = lazyregexp.New(`^v(?:ersion)? ?(\d)|(\.0)+$`)

// VersionKey is the same for every spelling of a version, such as 3, 3.0 and v3.
func VersionKey(name string) string {
	return versionAffix.ReplaceAllString(Fold(name), "$1")
}

// Fold returns the form in which names and ids are compared: letter case,
// spacing and the way that accents are encoded do not count.
func Fold(name string) string {
	words := strings.Fields(norm.NFC.String(name))
	return strings.ToLower(strings.Join(words, " "))
}

// Facts are all that the evaluator needs to know about one version of a product.
type Facts struct {
	Product Product `json:"product"`
	Version Version `json:"version"`
	// Assessment is nil when the version has none.
	Assessment *Assessment `json:"assessment"`
	// Triages may be left out when the assessment has no scan.
	Triages Triages `json:"triages,omitempty"`
	// Dismissals are the product's, oldest first.
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	// Tests sum up the version's test findings.
	Tests TestTallies `json:"tests,omitempty"`
	// TestRecord lists them. Only the facts of a sign-off or a bundle have it, and the evaluator does not read it.
	TestRecord *TestRecord `json:"test_record,omitempty"`
}

// maxChannelName is Slack's limit. A counted repeat in the pattern would cost every command milliseconds to compile.
const maxChannelName = 80

var (
	channelID   = lazyregexp.New(`^[CG][A-Z0-9_]{2,30}$`)
	channelName = lazyregexp.New(`^[\pL\pN][\pL\pN_.-]*$`)
)

// ParseChannel reads a Slack channel's id, or its name, which it returns as #name.
func ParseChannel(text string) (string, error) {
	text = strings.TrimSpace(text)
	if channelID.MatchString(text) {
		return text, nil
	}
	name := strings.TrimPrefix(text, "#")
	if channelName.MatchString(name) && utf8.RuneCountInString(name) <= maxChannelName {
		return "#" + strings.ToLower(name), nil
	}
	return "", fmt.Errorf(
		"%q is not a Slack channel; give its id, such as C024BE91L, or its name, such as #gateway-team",
		text,
	)
}
