// Package secret tells what looks like a password or a key from a reference to one.
//
// It goes by appearance, so it misses a password that looks like a word. Where a
// secret is likely, use [IsReference], which accepts only what it recognises.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// wellKnown holds the forms that issuers give their keys, and a URL with a password in it.
	wellKnown = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|://[^\s/:@]*:[^\s/@]+@|\b(` + strings.Join([]string{
		`xox[a-z]-[\w-]{10,}`, `xapp-[\w-]{10,}`, `gh[pousr]_\w{20,}`, `github_pat_\w{20,}`, `glpat-[\w-]{16,}`,
		`A[KS]IA[0-9A-Z]{16}`, `AIza[\w-]{30,}`, `sk-[\w-]*[A-Z][\w-]{18,}`, `[sr]k_(live|test)_\w{16,}`, `hv[sb]\.[\w-]{20,}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}`, `(?i:bearer) [\w.~+/-]*\d[\w.~+/-]{16,}`,
	}, "|") + `)`)

	// labelled is a value after a word that says it is secret. After a colon, the word is part of a name, as in an ARN.
	labelled = regexp.MustCompile(`(?i)(?:^|[^:\pL])(pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api|access|secret|private)[ _-]?key)` +
		`["'*]*(\s*[:=]\s*|\s+is:?\s+|\s+)["'“` + "`" + `]?([^\s"'”,;&` + "`" + `]+)(\s+\pL)?`)

	// pair is a user and password written together after a word that announces them.
	pair = regexp.MustCompile(`(?i)\b(?:cred(?:ential)?s?|log ?in|account|user(?:name)?)\b.{0,80}?\s[\w.@+-]+(?: / |[/:])([^\s/]+)(?:\s|$)`)

	path  = regexp.MustCompile(`^([a-z][a-z0-9+.-]*://\S+|(vault:|arn:)\S+|/?[a-z0-9_.-]+(/[a-z0-9_.-]+)+(#\w+)?)$`)
	vault = regexp.MustCompile(`(?i)vault|1password|bitwarden|lastpass|keeper|keepass|cyberark|dashlane|doppler|passbolt|delinea|` +
		`secrets?[ -]?(manager|server|store)|parameter store|(^|\s)/?(secrets?|kv)/|\b(op|https?|ssm|keychain|secrets?|kv)://|arn:aws`)
)

// In reports whether text seems to hold a secret.
func In(text string) bool {
	if wellKnown.MatchString(text) {
		return true
	}
	isPair := func(m []string) bool { return unguessable(m[1]) }
	return slices.ContainsFunc(labelled.FindAllStringSubmatch(text, -1), isLabelledSecret) || slices.ContainsFunc(pair.FindAllStringSubmatch(text, -1), isPair)
}

func isLabelledSecret(match []string) bool {
	label, link, value, sentenceGoesOn := strings.ToLower(match[1]), match[2], match[3], match[4] != ""
	if path.MatchString(value) {
		return false
	}
	assigned := strings.ContainsAny(link, ":=") && strings.HasPrefix(label, "p") && label != "pass"
	if assigned && !sentenceGoesOn && len(value) > 3 && !vault.MatchString(value) {
		return true
	}
	// With only a space between them, "pass" and "token" are too often plain words.
	return unguessable(value) && (strings.TrimSpace(link) != "" || strings.HasPrefix(label, "passw"))
}

var identifier = regexp.MustCompile(`^(\pL+-[\d-]+|v?[\d.-]+|(?i:1password|oauth2|sha\d+|argon2\w*|pbkdf2|base64|ed25519))$`)

// unguessable reports whether a word mixes letters with digits or symbols, and is no id, version or term of art.
func unguessable(word string) bool {
	word = strings.TrimRight(word, ".?)")
	mixed := strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsAny(strings.TrimSuffix(word, "!"), "0123456789!#$%^*")
	return len(word) >= 6 && mixed && !identifier.MatchString(word)
}

// IsReference reports whether text points to an entry in a vault and holds nothing else that could be a password.
func IsReference(text string) bool {
	if In(text) || !vault.MatchString(text) {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word = strings.Trim(word, `"'“”(),.:;`)
		return unguessable(word) && !vault.MatchString(word) && !isEntryName(word)
	})
}

var entryName = regexp.MustCompile(`^[a-z0-9.]+([/_-][a-z0-9.]+){2,}$|^[a-z]+[_-][a-z0-9.]{1,4}$`)

func isEntryName(word string) bool { return entryName.MatchString(word) }
