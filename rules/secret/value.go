package secret

import (
	"strings"
	"unicode"

	"prodsec/rules/lazyregexp"
)

var (
	// placeholder stands where a secret would.
	placeholder = lazyregexp.New(`^(\[(secret|redacted)\]|<[\pL_-]+>|\$\{\w+\}|\$[A-Z_]+|\*+)\.?$`)
	path        = lazyregexp.New(
		`^([a-z][a-z0-9+.-]*://\S+|(vault:|arn:)\S+|/?[a-z0-9_.-]+(/[a-z0-9_.-]+)+(#\w+)?)$`,
	)
	// callOrScheme is a function call in code, or a kind of token such as JWT/RS256.
	callOrScheme = lazyregexp.New(`^[\pL_][\pL_.]*[(\[]$|^[\pL_][\pL_.]*\([\pL_.]*\)$|^(?i:jwt|oauth2?)/\w+$`)
	// technicalTerm is an id, a version, or a word such as bcrypt or SHA256.
	technicalTerm = lazyregexp.New(
		`(?i)^(\pL+(-\pL+)*-[\d.-]+|v?[\d.-]+|\d+-\pL+|1password|hashed|salted|[bs]crypt|encrypted|required|none|` +
			`(oauth|sha|aes|rsa?|es|hs|tls|ssl|argon|pbkdf|base|ed|ipv|fido|soc|iso)v?\d[\d.]*(id)?(-\w+)*)$`,
	)
	// entryName is a name in several parts. Vault entries often have one, and passwords seldom do.
	entryName    = lazyregexp.New(`^[\pL\pN.]+([/_-][\pL\pN.]+){2,}$|^\pL+[_-][\pL\pN.]{1,4}$`)
	emailAddress = lazyregexp.New(`^[\w.+-]+@[\w-]+(\.[\w-]+)+$`)
)

// isNotAValue reports whether what follows a label only says where the secret is, or of what kind.
func isNotAValue(value string) bool {
	return path.MatchString(value) || placeholder.MatchString(value) || callOrScheme.MatchString(value)
}

// unguessable reports whether a word mixes letters with digits or symbols, and is not a technical term.
func unguessable(word string) bool {
	word = strings.TrimRight(word, ".?)")
	hasLetter := strings.ContainsFunc(word, unicode.IsLetter)
	hasOther := strings.ContainsAny(strings.TrimSuffix(word, "!"), "0123456789!#$%^*")
	return len(word) >= 6 && hasLetter && hasOther && !technicalTerm.MatchString(word)
}

// hasLooseSecret looks for a word with no label that could be a password.
func hasLooseSecret(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if IsLoose(word) {
			return true
		}
	}
	return false
}

// IsLoose reports whether one word, with no label, could be a password.
func IsLoose(word string) bool {
	word = strings.Trim(word, `"'“”(),.:;`)
	return unguessable(word) && !isLocator(word)
}

// isLocator reports whether a word is a link, an address or the name of an entry.
func isLocator(word string) bool {
	return path.MatchString(word) ||
		vaultPath.MatchString(word) ||
		entryName.MatchString(word) ||
		emailAddress.MatchString(word)
}

// endsWithinLast reports whether the last of the spans already reaches the end of s.
func endsWithinLast(spans []Span, s Span) bool {
	return len(spans) > 0 && s.End <= spans[len(spans)-1].End
}

const (
	wordEnds = " \t\n\"'`"
	// maxLength is longer than any secret on one line.
	maxLength = 4096
)

// upTo cuts text at the first of the characters, or else at maxLength.
func upTo(text, characters string) string {
	text = text[:min(len(text), maxLength)]
	if end := strings.IndexAny(text, characters); end >= 0 {
		return text[:end]
	}
	return strings.ToValidUTF8(text, "")
}

// wholeValue extends a secret to its closing quote or, if it has none, to the end of its word.
func wholeValue(text string, s Span) Span {
	after := text[s.End:]
	isQuoted := s.Start > 0 && strings.ContainsRune("\"'`", rune(text[s.Start-1]))
	if isQuoted {
		quote := text[s.Start-1 : s.Start]
		rest := upTo(after, quote+"\n")
		if strings.HasPrefix(after[len(rest):], quote) {
			return Span{s.Start, s.End + len(rest)}
		}
	}
	return Span{s.Start, s.End + len(upTo(after, wordEnds))}
}
