package secret

import (
	"strings"

	"prodsec/rules/lazyregexp"
)

// urlWithPassword is a URL up to the @ after its password. It stops at a quote or a tag,
// because JSON or XML on one line continues there with other values.
const urlWithPassword = `://[^\s/:@"<]*:(?:[^\s/@"<]+|\d*[^\s/@"<\d][^\s/@"<]*/[^\s@"<]{0,60})@`

// tokenFormats are the forms that issuers give their keys. Each needs a hint in [finders].
var tokenFormats = []string{
	`xox[a-z]-[\w-]{10,}`,
	`xapp-[\w-]{10,}`,
	`gh[pousr]_\w{20,}`,
	`github_pat_\w{20,}`,
	`glpat-[\w-]{16,}`,
	`A[KS]IA[0-9A-Z]{16}`,
	`AIza[\w-]{30,}`,
	`sk-[\w-]*[A-Z][\w-]{18,}`,
	`[sr]k_(live|test)_\w{16,}`,
	`hv[sb]\.[\w-]{20,}`,
	`prodsec_[A-Z2-7]{26}`,
	`npm_\w{36}`,
	`SG\.[\w-]{16,}\.[\w-]{16,}`,
	`hooks\.slack\.com/services/\w+/\w+/\w+`,
	`eyJ[\w-]{8,}\.eyJ[\w-]{8,}`,
	`(?i:bearer) [\w.~+/-]*\d[\w.~+/-]{16,}`,
}

// wellKnown matches the start of a private key, a URL with a password, or a token.
var wellKnown = lazyregexp.New(
	`-----BEGIN [A-Z ]*PRIVATE KEY|` + urlWithPassword + `|\b(` + strings.Join(tokenFormats, "|") + `)`,
)

// The parts of a private key in PEM form. Its line breaks may be escaped or quoted.
const (
	keyGap  = `(?:[\s>"'+,#]|\\[nr])*`
	keyLine = `(?:` + keyGap + `(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): .*))`
	keyEnd  = `(?:(?:` + keyGap + `[A-Za-z0-9+/=]+){0,2}` + keyGap + `-----END [A-Z ]*-----)`
)

// keyBlock is a private key's first line, and all that follows it and looks like part of the key.
var keyBlock = lazyregexp.New(`^-----BEGIN [A-Z ]*-*` + keyLine + `*` + keyEnd + `?`)

func findWellKnown(text string) []Span {
	var spans []Span
	for _, m := range wellKnown.FindAllStringIndex(text, -1) {
		match := group(m, 0)
		if endsWithinLast(spans, match) {
			continue
		}

		switch found := match.of(text); {
		case strings.HasPrefix(found, "-----"):
			key := keyBlock.FindString(text[match.Start:])
			spans = append(spans, Span{match.Start, match.Start + len(key)})
		case strings.HasPrefix(found, "://"):
			password := urlPassword(text, match)
			if !placeholder.MatchString(password.of(text)) {
				spans = append(spans, password)
			}
		default:
			spans = append(spans, wholeValue(text, match))
		}
	}
	return spans
}

// urlPassword returns the password in a match of urlWithPassword.
func urlPassword(text string, match Span) Span {
	user := match.Start + len("://")
	colon := user + strings.Index(text[user:match.End], ":")

	// The password may have an @ of its own, so it ends at the last one before the path.
	host := upTo(text[match.End:], "/"+wordEnds)
	return Span{colon + 1, match.End + strings.LastIndex(host, "@")}
}
