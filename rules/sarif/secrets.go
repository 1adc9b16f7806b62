package sarif

import (
	"slices"
	"strings"

	"prodsec/rules/secret"
)

// What a result that is about a secret says, in place of the scanner's words.
const (
	secretTitle     = "A secret in the code"
	withheldMessage = "The scanner's message is not kept, since it may quote the secret."
)

const (
	quotes = "\"'`"
	// minSecret is the length below which a value is too common a text to hide.
	minSecret = 4
	hidden    = "…"
)

var (
	secretScanners = []string{
		"gitleaks", "betterleaks", "trufflehog", "detect-secrets", "ggshield", "gitguardian", "secretlint",
		"noseyparker", "nosey parker", "kingfisher", "credscan",
	}
	// credentials are the words that a rule or a message calls a secret by.
	credentials = []string{
		"password", "passwd", "passphrase", "secret", "credential", "token",
		"api key", "api-key", "api_key", "apikey", "private key", "private-key", "private_key",
		"access key", "access-key", "access_key",
	}
	// credentialNames are parts of the names under which code keeps a secret. A false match only weakens a key.
	credentialNames = []string{"pass", "pw", "secret", "token", "key", "cred", "auth", "bearer", "://"}
	exposures       = []string{"hardcod", "hard-cod", "hard_cod", "hard cod", "detected", "found", "leak", "exposed"}
	// secretWeaknesses are the CWEs of a password or a key in the code.
	secretWeaknesses = []string{"cwe-259", "cwe-321", "cwe-798"}
)

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isSecretScanner(tool string) bool { return containsAny(tool, secretScanners) }

// namesSecret reports whether a rule's id or name is that of a rule that finds secrets.
// An advisory's id can end in any package's name.
func namesSecret(name string) bool {
	name = strings.ToLower(name)
	isAdvisory := strings.HasPrefix(name, "cve-") || strings.HasPrefix(name, "ghsa-")
	return !isAdvisory && containsAny(name, credentials)
}

func isSecretTag(tag text) bool {
	folded := strings.ToLower(string(tag))
	return folded == "secret" || folded == "secrets" || containsAny(folded, secretWeaknesses)
}

// tellsOfSecret recognises a text such as "Possible hardcoded password".
func tellsOfSecret(text string) bool {
	text = strings.ToLower(text)
	return containsAny(text, credentials) && containsAny(text, exposures)
}

// hideBesideCredential hides what is quoted, or could be a password, in a message that speaks of a credential.
func hideBesideCredential(message string) string {
	if !containsAny(strings.ToLower(message), credentials) {
		return message
	}
	if strings.IndexAny(message, quotes) != strings.LastIndexAny(message, quotes) { // one alone is an apostrophe
		before, _, after, _ := cutQuoted(message)
		message = before + hidden + after
	}
	words := strings.Fields(message)
	for i, word := range words {
		if strings.ContainsAny(word, "0123456789!#$%^*") && secret.IsLoose(word) {
			words[i] = hidden
		}
	}
	return strings.Join(words, " ")
}
