package secret

import (
	"strings"
	"unicode"
)

// A finder looks for one kind of secret. Its patterns are slow, so it runs only on a text that has one of its hints.
type finder struct {
	find func(text string) []Span
	// hints are in lower case. Every match of the finder's patterns must hold one.
	hints []string
}

var finders = []finder{
	{findWellKnown, []string{
		"-----begin", "@", "xox", "xapp-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "akia",
		"asia", "aiza", "sk-", "k_live_", "k_test_", "hvs.", "hvb.", "prodsec_", "npm_", "sg.", "hooks.slack", "eyj",
		"bearer",
	}},
	{findNamed, []string{"pass", "pw", "secret", "token", "key"}},
	{findLogins, []string{
		"log in", "login", "account", "user ", "user:", "user\t", "user\n", "user\r", "user\f", "username",
	}},
	{findArguments, []string{"authorization", "curl", "mysql"}},
}

func findNamed(text string) []Span {
	return outsidePackageIDs(text, append(findLabelled(text), findSettings(text)...))
}

// foldCase also turns letters such as the long s into those that a pattern takes them for.
func foldCase(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}
