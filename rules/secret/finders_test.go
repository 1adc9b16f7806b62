package secret

import (
	"slices"
	"strings"
	"testing"
)

// A finder that lacked a hint for one of its patterns would never run on that secret.
func FuzzHintsHideNoMatch(f *testing.F) {
	long := strings.Repeat("A1", 18)
	for _, start := range []string{
		"xoxb-", "xapp-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "AKIA", "ASIA", "AIza",
		"sk-", "sk_live_", "rk_test_", "hvs.", "hvb.", "npm_", "SG." + long + ".", "hooks.slack.com/services/a/b/",
		"eyJ" + long + ".eyJ", "Bearer ", "-----BEGIN PRIVATE KEY-----", "https://a:b@", "PAſſWORD: ", "pw=", "secret=",
		"token=", "api_key=", "log in a/", "login a/", "account a/", "user\ta/", "user: a/", "username a/",
		"Authorization: Basic ", "curl x -u a:", "mysql -p", "prodsec_" + strings.Repeat("A", 26),
	} {
		f.Add(start + long)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found := Find(text)
		for _, finder := range finders {
			for _, span := range finder.find(text) {
				if !slices.Contains(found, span) {
					t.Errorf("%q is not found in %q", span.of(text), text)
				}
			}
		}
	})
}
