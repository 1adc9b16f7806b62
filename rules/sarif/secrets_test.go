package sarif_test

import (
	"fmt"
	"strings"
	"testing"

	. "prodsec/rules/sarif/sariftest"
)

// If all that is read is the same for two secrets, then it holds neither, nor any hash of one.
func TestNothingDependsOnASecret(t *testing.T) {
	const fingerprint = `"fingerprints": {"v1": "hash-of-SECRET"}`
	inRule := func(rule string, r Result) string {
		return Log(`{"results": [` + r.JSON() + `], "tool": {"driver": {"name": "x", "rules": [` + rule + `]}}}`)
	}
	for name, report := range map[string]string{
		"gitleaks": Log(Run("gitleaks", "", Result{Code: "SECRET=a", Message: "It is SECRET", More: fingerprint})),
		"Bandit": Report(Result{
			Rule: "B105", Code: `db = "SECRET"`, Message: "Possible hardcoded password: 'SECRET'", More: fingerprint,
		}),
		"a rule's id":   Report(Result{Rule: "generic.secrets.aws", Code: "SECRET", Message: "See SECRET"}),
		"a rule's CWE":  inRule(`{"id": "r", "properties": {"tags": ["CWE-798: x"]}}`, Result{Rule: "r", Message: "SECRET"}),
		"matched code":  Report(Result{Code: `connect("admin", 'SECRET')`, Message: `Avoid connect("admin", 'SECRET').`}),
		"an apostrophe": Report(Result{Code: `it's = f('SECRET')`, Message: "With SECRET"}),
		"YAML":          Report(Result{Code: "db:\n  password: SECRET\n", Message: "SECRET is weak", More: fingerprint}),
		"an address":    Report(Result{Code: "ENV DB=postgres://me:SECRET@db", Message: "See postgres://me:SECRET@db"}),
		"a quote":       Report(Result{Message: `The token 'SECRET' is logged.`}),
		"a label":       Report(Result{Message: "Sent with password=SECRET"}),
		"a query":       Report(Result{Path: "https://shop.test/?session=SECRET"}),
		"a suppression": Report(Result{
			Code: `f("SECRET")`, More: `"suppressions": [{"justification": "SECRET is for tests"}]`,
		}),
		"an argument": inRule(`{"id": "r", "messageStrings": {"a": {"text": "Uses {0}"}}}`, Result{
			Rule: "r", Code: `f("SECRET")`, More: `"message": {"text": "", "id": "a", "arguments": ["SECRET"]}`,
		}),
		"a failure": Log(Run("x", `"invocations": [{"toolExecutionNotifications": `+
			`[{"level": "error", "message": {"text": "SECRET"}}]}]`)),
	} {
		one := read(t, strings.ReplaceAll(report, "SECRET", "swordfish"))
		other := read(t, strings.ReplaceAll(report, "SECRET", "Tr0ub4dor"))
		same(t, name, one, other)
	}
}

func TestKeysInMessagesAreMasked(t *testing.T) {
	for _, key := range []string{"AKIA" + strings.Repeat("A", 16), "ghp_" + strings.Repeat("a", 30)} {
		got := read(t, Report(Result{Message: "Sent " + key + " in a header."}))[0].Results[0]
		same(t, key, got.Message, "Sent [secret] in a header.")
	}
	loose := read(t, Report(Result{Message: "The password was Tr0ub4dor then."}))
	same(t, "a loose word", strings.Contains(fmt.Sprint(loose), "Tr0ub4dor"), false)
}

func TestAnAdvisoryAboutTokensKeepsItsMessage(t *testing.T) {
	const message = "Package: jsonwebtoken Installed Version: 8.5.1"
	got := read(t, Report(Result{Rule: "CVE-2022-23539-jsonwebtoken", Message: message}))[0].Results[0]
	same(t, "message", got.Message, message)
}
