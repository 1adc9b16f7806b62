// Package secret tells what looks like a password or a key from a reference to one.
//
// It matches patterns, so it misses a password that looks like a word. Where a
// secret is likely, use [IsReference], which accepts only what it recognises.
package secret

import (
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

func (s Span) of(text string) string { return text[s.Start:s.End] }

// group returns the span of a regexp's nth group, from a match's indexes. Both ends are -1 if it did not match.
func group(match []int, n int) Span { return Span{match[2*n], match[2*n+1]} }

// Find returns where text seems to hold secrets, in order. The spans may overlap. It runs in linear time.
func Find(text string) []Span {
	var spans []Span
	folded := foldCase(text)
	for _, f := range finders {
		if slices.ContainsFunc(f.hints, func(hint string) bool { return strings.Contains(folded, hint) }) {
			spans = append(spans, f.find(text)...)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return spans
}

// shortMessage is the length below which a text that mentions credentials is assumed to be only about them.
const shortMessage = 300

var credentials = lazyregexp.New(`(?i)\bcred(ential)?s\b`)

// In reports whether text seems to hold a secret.
func In(text string) bool {
	if len(Find(text)) > 0 {
		return true
	}
	return len(text) < shortMessage && credentials.MatchString(text) && hasLooseSecret(text)
}

var (
	// vaultPath is a word that by itself points into a vault. A web link does so only when it stands alone.
	vaultPath = lazyregexp.New(
		`(?i)^(op|vault|ssm|keychain|secrets?|kv)://|^vault:\S|^arn:aws|(^|/)(secrets?|kv)/\S`,
	)
	vaultName = lazyregexp.New(
		`(?i)\b(vault|1password|bitwarden|lastpass|keeper|keepass(xc)?|cyberark|dashlane|doppler|passbolt|delinea|` +
			`secrets?[ -]?(manager|server|store)|parameter store)\b`,
	)
	// spellsOut is how people write down a password rather than point to one.
	spellsOut = lazyregexp.New(
		`(?i)\S / \S|\b(pass(word|wd)?|pwd?)\b:?\s+(is )?\S|\b(use|try)\b|[?&](p|pw|pwd|pass\w*)=`,
	)
)

// IsReference reports whether text points to an entry in a vault and holds nothing else that could be a password.
func IsReference(text string) bool {
	words := strings.Fields(text)
	isLink := len(words) == 1 && (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://"))
	pointsToVault := isLink || vaultName.MatchString(text) || slices.ContainsFunc(words, vaultPath.MatchString)
	return pointsToVault && !In(text) && !spellsOut.MatchString(text) && !hasLooseSecret(text)
}
