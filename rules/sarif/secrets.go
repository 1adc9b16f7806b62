package sarif

// This file tells which results are likely to be about a secret. Even less is kept of those than of the others.

import (
	"slices"
	"strings"
)

// withheldReason stands for the reason of a suppression.
const withheldReason = "[not kept, since it may quote a secret]"

var (
	secretScanners = []string{
		"gitleaks", "betterleaks", "trufflehog", "detect-secrets", "ggshield", "gitguardian", "secretlint",
		"noseyparker", "nosey parker", "kingfisher", "credscan",
	}
	// credentialWords are what a rule, a message or a person calls a secret.
	credentialWords = []string{
		"password", "passwd", "pwd", "passphrase", "secret", "credential", "token",
		"api key", "api-key", "api_key", "apikey", "private key", "private-key", "private_key",
		"access key", "access-key", "access_key",
	}
)

// containsAny ignores the case of text.
func containsAny(text string, parts []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isSecretScanner(tool string) bool { return containsAny(tool, secretScanners) }

func (p pending) isAboutSecret(tool, rule string) bool {
	return p.namesCredential ||
		isSecretScanner(tool) ||
		containsAny(rule, credentialWords) ||
		containsAny(p.message, credentialWords)
}
