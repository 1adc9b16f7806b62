package secret

import (
	"strings"
	"testing"
)

func TestSecretsAreToldFromTalkOfThem(t *testing.T) {
	for _, text := range []string{
		"password: hunter2",
		"user admin, password=swordfish",
		`{"password": "swordfish"}`,
		"the password is Tr0ub4dor&3",
		"admin password S3cret!x",
		"DB_PASSWORD=letmein",
		"api key: 9f8e7d6c5b4a",
		"creds are admin / Hunter22",
		"login with qa@example.com:Winter2027!",
		"test credentials for Billing\nadmin Zq1x9Aa7!",
		"Test credentials for Billing - admin, Zq3x9Aa7!",
		"creds: https://staging.example.com admin Zq4x9Aa7!",
		"https://qa:letmein@staging.example.com",
		"https://example.com/doc?token=9f8e7d6c5b4a",
		"-----BEGIN OPENSSH PRIVATE KEY-----",
		"AKIA" + strings.Repeat("Q", 16),
		"xoxb-" + strings.Repeat("1", 12),
		"ghp_" + strings.Repeat("a", 30),
	} {
		if !In(text) {
			t.Errorf("missed %q", text)
		}
	}
	for _, text := range []string{
		"the password is missing",
		"how do I reset my password?",
		"did SAST pass for PROD-001?",
		"does it pass CVE-2024-1234?",
		"Password Manager 2.0",
		"Passwords: stored with Argon2id",
		"password: see the vault",
		"the token is OAuth2",
		"test credentials for PROD-002: https://vault.example.com/a1b2c3",
		"secret: kv/gateway/test1",
		"arn:aws:secretsmanager:eu-west-1:123456789012:secret:gateway-Ab12Cd",
		"the login page is in docs/v2.1",
		"https://wiki.example.com/risk-assessment-for-the-gateway-2027",
		"user flows for iOS/Android",
		"Cannot log in to staging/eu-west-1 since Monday",
		"User traffic uses HTTPS/TLS1.3 throughout",
		"The user service runs image node:20-alpine in prod",
		"The token is RS256-signed",
		"Password: hashed, never logged",
		"have the credentials for PROD-008 expired?",
	} {
		if In(text) {
			t.Errorf("took %q for a secret", text)
		}
	}
}

func TestPackagesAreNotSecretsAndWhatIsBesideThemMayBe(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{`"sourceInfo": "built package from: passwd 0.80-2.el8"`, ""},
		{"##### Package: passwd-1:4.13-1ubuntu2.1", ""},
		{"base-passwd: 3.6.1build2", ""},
		{`"js-tokens": "^9.0.0-beta1", "token-types": "5.0.1-rc2"`, ""},
		{"<cpe>cpe:2.3:a:acme-token:acme_token2:1.0:*:*:*:*:*:*:*</cpe>", ""},
		{"Relationship: SPDXRef-deb-passwd:9f8e7d6c5b4a CONTAINS SPDXRef-File-1", ""},
		{"pkg:generic/secret-store:9f8e7d6c5b4a", ""},
		{"Acme.Core, Version=4.0.0.0, PublicKeyToken=0123abcd4567ef89", ""},
		{`{"url":"https://acme.example"},{"email":"dev@acme.example"}`, ""},
		{"<url>https://acme.example</url><a:email>dev@acme.example</a:email>", ""},
		{"pkg:npm/a@1.0.0?download_url=https://acme.example/a.tgz&token=9f8e7d6c5", "9f8e7d6c5"},
		{"pkg:maven/a/b@1?repository_url=https://ci:Zq8hunter@repo.acme.example", "Zq8hunter"},
		{`{"name":"passwd","url":"git+https://ci:Zq8hunter@git.acme.example/a"}`, "Zq8hunter"},
		{`"value": "ENV DB_PASSWORD=Zq8hunter"`, "Zq8hunter"},
		{`"created_by": "echo root passwd Zq8hunter"`, "Zq8hunter"},
		{"cpe:2.3:a:acme:passwd:1.0:* password: 1.5rc1", "1.5rc1"},
	} {
		found := ""
		if spans := Find(tt.text); len(spans) > 0 {
			found = spans[0].of(tt.text)
		}
		if found != tt.want {
			t.Errorf("%s: found %q, want %q", tt.text, found, tt.want)
		}
	}
}

func TestOnlyAPointerIsAReference(t *testing.T) {
	for text, want := range map[string]bool{
		"https://vault.example.com/ui/gateway":                     true,
		"op://Security/Gateway QA/password":                        true,
		"vault:secret/gateway/qa":                                  true,
		"secret/gateway/qa2":                                       true,
		"1Password, Security vault, gateway-qa2":                   true,
		"projects/acme/secrets/billing-test/versions/1":            true,
		"AWS Secrets Manager: prod/Billing/TestUser1":              true,
		"1Password > Security > Billing-QA2":                       true,
		"LastPass Shared-Security/IoT-Gateway-2.0":                 true,
		"https://staging.example.com user admin password sunshine": false,
		"https://staging.example.com/?u=admin&p=Tr0ub4dor3":        false,
		"not in vault yet, use admin / letmein":                    false,
		"admin Vault2027!":                                         false,
		"swordfish":                                                false,
		"admin/swordfish":                                          false,
		"in the vault, or just use Hunter22":                       false,
		"https://qa:letmein@vault.example.com":                     false,
	} {
		if IsReference(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
