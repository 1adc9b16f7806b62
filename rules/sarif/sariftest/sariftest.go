// Package sariftest writes SARIF reports for tests.
package sariftest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Result is one result of a report. An empty field gets a plain default.
type Result struct {
	Rule, Path, Code, Message, Level string
	Line                             int
	// More is further members, as JSON.
	More string
}

// JSON returns the result as a scanner writes it.
func (r Result) JSON() string {
	const format = `{"ruleId": %s, "level": %s, "message": {"text": %s}, "locations": [{"physicalLocation": ` +
		`{"artifactLocation": {"uri": %s}, "region": {"startLine": %d, "snippet": {"text": %s}}}}]%s}`
	more := r.More
	if more != "" {
		more = ", " + more
	}
	return fmt.Sprintf(format, quote(r.Rule, "shell"), quote(r.Level, "error"), quote(r.Message, "A command is built."),
		quote(r.Path, "main.go"), r.Line, quote(r.Code, ""), more)
}

func quote(text, fallback string) []byte {
	if text == "" {
		text = fallback
	}
	quoted, _ := json.Marshal(text) // a string can always be encoded
	return quoted
}

// Run returns one run of a tool. more is further members, as JSON.
func Run(tool, more string, results ...Result) string {
	items := make([]string, len(results))
	for i, result := range results {
		items[i] = result.JSON()
	}
	if more != "" {
		more += ", "
	}
	const format = `{"tool": {"driver": {"name": %q}}, %s"results": [%s]}`
	return fmt.Sprintf(format, tool, more, strings.Join(items, ",\n"))
}

// Failed is the member of a run that did not succeed.
const Failed = `"invocations": [{"executionSuccessful": false}]`

// Log returns a report of the runs.
func Log(runs ...string) string {
	return `{"version": "2.1.0", "runs": [` + strings.Join(runs, ", ") + `]}`
}

// Report returns a report of one successful run of the tool "scan".
func Report(results ...Result) string { return Log(Run("scan", "", results...)) }

// Many returns n results that all differ, as in a large code base: 200 rules, and 20 results in each file.
func Many(n int) []Result {
	results := make([]Result, n)
	for i := range results {
		results[i] = Result{
			Rule:    fmt.Sprintf("R%03d", i%200),
			Path:    fmt.Sprintf("src/part%d/file%d.go", i/2000, i/20),
			Line:    1 + i%20*7,
			Code:    fmt.Sprintf(`    rows, err := db.Query("select name from orders where id = " + item%d)`, i),
			Message: fmt.Sprintf("The value of item%d flows from a user-provided value to a query, unchecked.", i),
			More:    fmt.Sprintf(`"partialFingerprints": {"primaryLocationLineHash": "%016x:1"}`, i),
		}
	}
	return results
}
