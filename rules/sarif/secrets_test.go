package sarif_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules/sarif"
)

// If all that is read is the same for two secrets, then it holds neither, nor any hash of one.
func TestNothingDependsOnASecret(t *testing.T) {
	const fingerprint = `"fingerprints": {"v1": "hash-of-SECRET"}`
	inRule := func(rule string, r entry) string {
		return logOf(`{"results": [` + r.JSON() + `], "tool": {"driver": {"name": "x", "rules": [` + rule + `]}}}`)
	}
	for name, report := range map[string]string{
		"gitleaks": logOf(runOf("gitleaks", "", entry{Code: "SECRET=a", Message: "It is SECRET", More: fingerprint})),
		"Bandit": reportOf(entry{
			Rule: "B105", Code: `db = "SECRET"`, Message: "Possible hardcoded password: 'SECRET'", More: fingerprint,
		}),
		"a rule's id":   reportOf(entry{Rule: "generic.secrets.aws", Code: "SECRET", Message: "See SECRET"}),
		"a rule's CWE":  inRule(`{"id": "shell", "properties": {"tags": ["CWE-798"]}}`, entry{Message: "SECRET"}),
		"matched code":  reportOf(entry{Code: `open("me", 'SECRET')`, Message: `Avoid open("me", 'SECRET').`}),
		"an apostrophe": reportOf(entry{Code: `it's = f('SECRET')`, Message: "With SECRET"}),
		"YAML":          reportOf(entry{Code: "db:\n  pwd: SECRET\n", Message: "Weak: SECRET", More: fingerprint}),
		"an address":    reportOf(entry{Code: "ENV DB=pg://me:SECRET@db", Message: "See pg://me:SECRET@db"}),
		"a quote":       reportOf(entry{Message: `The token 'SECRET' is logged.`}),
		"a label":       reportOf(entry{Message: "Sent with password=SECRET"}),
		"a query":       reportOf(entry{Path: "https://shop.test/?session=SECRET"}),
		"a suppression": reportOf(entry{
			Code: `f("SECRET")`, More: `"suppressions": [{"justification": "SECRET is for tests"}]`,
		}),
		"an argument": inRule(`{"id": "r", "messageStrings": {"a": {"text": "Uses {0}"}}}`, entry{
			Rule: "r", Code: `f("SECRET")`, More: `"message": {"text": "", "id": "a", "arguments": ["SECRET"]}`,
		}),
		"a failure": logOf(runOf("x", `"invocations": [{"toolExecutionNotifications": `+
			`[{"level": "error", "message": {"text": "SECRET"}}]}]`)),
	} {
		one := read(t, strings.ReplaceAll(report, "SECRET", "swordfish"))
		other := read(t, strings.ReplaceAll(report, "SECRET", "Tr0ub4dor"))
		same(t, name, one, other)
	}
}

func TestKeysInMessagesAreMasked(t *testing.T) {
	for _, key := range []string{"AKIA" + strings.Repeat("A", 16), "ghp_" + strings.Repeat("a", 30)} {
		got := read(t, reportOf(entry{Message: "Sent " + key + " in a header."}))[0].Results[0]
		same(t, key, got.Message, "Sent [secret] in a header.")
	}
	loose := read(t, reportOf(entry{Message: "The password was Tr0ub4dor then."}))
	same(t, "a loose word", strings.Contains(fmt.Sprint(loose), "Tr0ub4dor"), false)
}

func TestUnlabelledSecretsInMessagesAreHidden(t *testing.T) {
	const context = `"locations": [{"physicalLocation": {"contextRegion": {"snippet": {"text": "a = Tr0ub4dor"}}}}]`
	for want, result := range map[string]entry{
		"Saw … there":                {Code: "Tr0ub4dor", Message: "Saw Tr0ub4dor there"},
		"Bad DB_LOGIN=…":             {Code: "DB_LOGIN=Tr0ub4dor", Message: "Bad DB_LOGIN=Tr0ub4dor"},
		"Uses …":                     {Message: "Uses Tr0ub4dor", More: context},
		"Compares '…'":               {Message: "Compares 'Tr0ub4dor'"},
		"High entropy: …":            {Message: "High entropy: q7Zt0LmX4vB9nR2sK8wYp3Hd"},
		"GET https://shop.test/a ok": {Message: "GET https://shop.test/a?sid=swordfish ok"},
		"X509ExtendedTrustManager":   {Message: "X509ExtendedTrustManager"},
		"'GHSA-jfh8-c2jp-5v3q'":      {Message: "'GHSA-jfh8-c2jp-5v3q'"},
	} {
		same(t, want, resultsOf(t, result)[0].Message, want)
	}
}

func TestAnAdvisoryAboutTokensKeepsItsMessage(t *testing.T) {
	const message = "Package: jsonwebtoken Installed Version: 8.5.1"
	got := read(t, reportOf(entry{Rule: "CVE-2022-23539-jsonwebtoken", Message: message}))[0].Results[0]
	same(t, "message", got.Message, message)
}

func TestADecisionDoesNotPassToAnotherKey(t *testing.T) {
	const dummy, key = "EXAMPLEEXAMPLEEXAMPLE", "q7Zt0LmX4vB9nR2sK8wYp3Hd"
	for tool, format := range map[string]string{"gitleaks": "%s", "bandit": `api_key = "%s"`} {
		scan := func(line int, value string) []sarif.Result {
			result := entry{Rule: "hardcoded-secret", Line: line, Code: fmt.Sprintf(format, value)}
			return read(t, logOf(runOf(tool, "", result)))[0].Results
		}
		for _, before := range []string{dummy, "changeme"} {
			known := knownOf(scan(1, before))
			same(t, tool+", open", sarif.Pair(known, scan(1, key)), []int{0})
			known[0].Excused = true
			same(t, tool+", moved", sarif.Pair(known, scan(9, before)), []int{0})
			same(t, tool+", replaced", sarif.Pair(known, scan(1, key)), []int{sarif.Unpaired})
		}
	}
}
