package sarif_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules/sarif"
)

// stored is all the text of a run that a caller can store.
func stored(runs []sarif.Run) (texts string) {
	for _, run := range runs {
		texts += fmt.Sprintln(run.Tool, run.Scope, run.Failure)
		for _, r := range run.Results {
			texts += fmt.Sprintln(r.Rule, r.Path, r.Title, r.Details, r.Justification)
		}
	}
	return texts
}

func reportWithRule(tool, rule string, result entry) string {
	const format = `{"results": [%s], "tool": {"driver": {"name": %q, "rules": [{"id": "shell", %s}]}}}`
	return logOf(fmt.Sprintf(format, result.JSON(), tool, rule))
}

func TestNoTextDependsOnASecret(t *testing.T) {
	leaky := entry{Code: "login SECRET", Message: "Logs in with SECRET"}
	const (
		short = `"shortDescription": {"text": "Logs in with SECRET"}`
		full  = `"fullDescription": {"text": "login SECRET"}, "help": {"text": "SECRET"}`
	)
	reports := map[string]string{
		"an unknown tool's rule": reportWithRule("x", `"name": "SECRET", `+short+", "+full, leaky),
		"gosec's rule":           reportWithRule("gosec", short+", "+full, leaky),
		"Trivy's rule":           reportWithRule("Trivy", full, leaky),
		"an argument":            reportOf(entry{More: `"message": {"id": "a", "arguments": ["SECRET"]}`}),
		"a query":                reportOf(entry{Path: "https://shop.test/?session=SECRET"}),
		"a suppression": reportOf(entry{
			Code: `f("SECRET")`, More: `"suppressions": [{"justification": "SECRET is for tests"}]`,
		}),
		"a reason that tells a password": reportOf(entry{
			More: `"suppressions": [{"justification": "The password is SECRET"}]`,
		}),
		"a reason for a secret": reportOf(entry{
			Code: "pass: SECRET", More: `"suppressions": [{"justification": "SECRET is for tests"}]`,
		}),
		"a failure": logOf(runOf("x", `"invocations": [{"toolExecutionNotifications": `+
			`[{"level": "error", "message": {"text": "SECRET"}}]}]`)),
	}
	for _, tool := range []string{"Bandit", "Checkov", "CodeQL", "gitleaks", "gosec", "Grype", "Semgrep OSS", "Trivy"} {
		reports[tool] = logOf(runOf(tool, "", leaky))
	}
	for name, report := range reports {
		one := stored(read(t, strings.ReplaceAll(report, "SECRET", "swordfish")))
		other := stored(read(t, strings.ReplaceAll(report, "SECRET", "cat")))
		same(t, name, one, other)
	}
}

func TestAWrongGuessCanHaveAllTheKeysOfAPassword(t *testing.T) {
	keysOf := func(password string) sarif.Keys {
		return resultsOf(t, entry{
			Code:    `login("` + password + `")`,
			Message: "Possible hardcoded password: " + password,
			More:    `"fingerprints": {"v1": "` + password + `"}`,
		})[0].Keys
	}
	same(t, "keys", keysOf("guess98362").String(), keysOf("swordfish").String())
}

func TestATitleIsNotOnlyTheRulesID(t *testing.T) {
	for tool, short := range map[string]string{
		"KICS":         "A shell runs",
		"Opengrep OSS": "Opengrep Finding: shell",
		"Semgrep PRO":  "Semgrep Finding: shell",
	} {
		rule := `"shortDescription": {"text": "` + short + `"}, "fullDescription": {"text": "A shell runs"}`
		same(t, tool, read(t, reportWithRule(tool, rule, entry{Rule: "shell"}))[0].Results[0].Title, "A shell runs")
	}
}

func TestWhatIsKeptOfAMessage(t *testing.T) {
	for _, c := range []struct{ tool, message, want string }{
		{
			"Trivy",
			"Package: jsonwebtoken\nInstalled Version: 8.5.1\nVulnerability X\nSeverity: LOW\nFixed Version: 9\n",
			"In jsonwebtoken 8.5.1, fixed in 9.",
		},
		{"Trivy", "Artifact: a\nType: \nSecret AWS\nSeverity: HIGH\nMatch: Package: cat", ""},
		{"Grype", "A high vulnerability in npm package: ws, version 7.1 was found at: /a", "In ws 7.1."},
		{"Grype", "The path a b reports ws at version 7.1  which is a vulnerable (npm) package", "In ws 7.1."},
		{"govulncheck", "Your code\n\tcalls it.\u202e", "Your code calls it."},
		{"govulncheck", strings.Repeat("é", 10_000), strings.Repeat("é", 248) + "…"},
	} {
		got := read(t, logOf(runOf(c.tool, "", entry{Message: c.message})))[0].Results[0]
		same(t, c.tool, got.Details, c.want)
	}
}

func TestADecisionDoesNotPassToAnotherSecret(t *testing.T) {
	region := func(line int, members string) string {
		return fmt.Sprintf(`"locations": [{"physicalLocation": {"region": {"startLine": %d, %s}}}]`, line, members)
	}
	const redacted = `"snippet": {"text": "REDACTED"}`
	for name, resultOf := range map[string]func(line int, secret string) entry{
		"in the snippet": func(line int, secret string) entry {
			return entry{Line: line, Code: `password = "` + secret + `"`, More: `"fingerprints": {"v1": "same"}`}
		},
		"in the message": func(line int, secret string) entry { return entry{Line: line, Message: "It is " + secret} },
		"in the context": func(line int, secret string) entry {
			const format = `"locations": [{"physicalLocation": {"region": {"startLine": %d}, ` +
				`"contextRegion": {"startLine": %d, "snippet": {"text": "above %[1]d\nlogin %[3]s"}}}}]`
			return entry{More: fmt.Sprintf(format, line, line-1, secret)}
		},
		"redacted, with a length": func(line int, secret string) entry {
			columns := fmt.Sprintf(`"startColumn": 1, "endColumn": %d, `, len(secret))
			return entry{More: region(line, columns+redacted)}
		},
		"redacted, with a commit": func(line int, secret string) entry {
			return entry{More: region(line, redacted) + `, "partialFingerprints": {"commitSha": "` + secret + `"}`}
		},
	} {
		known := knownOf(resultsOf(t, resultOf(2, "test")))
		known[0].Excused = true
		same(t, name+", moved", sarif.Pair(known, resultsOf(t, resultOf(9, "test"))), []int{0})
		same(t, name+", replaced", sarif.Pair(known, resultsOf(t, resultOf(2, "cat"))), []int{sarif.Unpaired})
	}
}
