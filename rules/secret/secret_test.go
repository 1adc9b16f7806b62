package secret

import (
	"strings"
	"testing"
)

func TestSecretsAreToldFromTalkOfThem(t *testing.T) {
	for _, text := range []string{
		"password: hunter2", "user admin, password=swordfish", `{"password": "swordfish"}`, "the password is Tr0ub4dor&3", "admin password S3cret!x",
		"DB_PASSWORD=letmein", "api key: 9f8e7d6c5b4a", "creds are admin / Hunter22", "login with qa@example.com:Winter2027!",
		"https://qa:letmein@staging.example.com", "https://example.com/doc?token=9f8e7d6c5b4a",
		"-----BEGIN OPENSSH PRIVATE KEY-----", "AKIA" + strings.Repeat("Q", 16), "xoxb-" + strings.Repeat("1", 12), "ghp_" + strings.Repeat("a", 30),
	} {
		if !In(text) {
			t.Errorf("missed %q", text)
		}
	}
	for _, text := range []string{
		"the password is missing", "how do I reset my password?", "did SAST pass for PROD-001?", "does it pass CVE-2024-1234?", "Password Manager 2.0",
		"Passwords: stored with Argon2id", "password: see the vault", "the token is OAuth2", "test credentials for PROD-002: https://vault.example.com/a1b2c3",
		"secret: kv/gateway/test1", "arn:aws:secretsmanager:eu-west-1:123456789012:secret:gateway-Ab12Cd", "the login page is in docs/v2.1",
		"https://wiki.example.com/risk-assessment-for-the-gateway-2027", "user flows for iOS/Android",
	} {
		if In(text) {
			t.Errorf("took %q for a secret", text)
		}
	}
}

func TestOnlyAPointerIsAReference(t *testing.T) {
	for text, want := range map[string]bool{
		"https://vault.example.com/ui/gateway":   true,
		"op://Security/Gateway QA/password":      true,
		"vault:secret/gateway/qa":                true,
		"secret/gateway/qa2":                     true,
		"1Password, Security vault, gateway-qa2": true,
		"swordfish":                              false,
		"admin/swordfish":                        false,
		"in the vault, or just use Hunter22":     false,
		"https://qa:letmein@vault.example.com":   false,
	} {
		if IsReference(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
