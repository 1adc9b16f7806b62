package sarif_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/rules/sarif/sariftest"
)

type entry = sariftest.Result

var (
	reportOf = sariftest.Report
	logOf    = sariftest.Log
	runOf    = sariftest.Run
)

func read(tb testing.TB, report string) []sarif.Run {
	tb.Helper()
	runs, err := sarif.Read(strings.NewReader(report), "")
	if err != nil {
		tb.Fatal(err)
	}
	return runs
}

// readOne reads one result of a tool that has the given rules.
func readOne(t *testing.T, tool, ruleEntries, result string) sarif.Result {
	t.Helper()
	const format = `{"results": [%s], "tool": {"driver": {"rules": [%s], "name": %q}}}`
	return read(t, logOf(fmt.Sprintf(format, result, ruleEntries, tool)))[0].Results[0]
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestSeverity(t *testing.T) {
	const isError = `"defaultConfiguration": {"level": "error"}`
	for _, c := range []struct {
		name, tool, rule, result string
		want                     rules.Severity
	}{
		{"nothing", "x", `"name": "r"`, `"kind": "fail"`, rules.Medium},
		{"a score over a level", "x", `"properties": {"security-severity": "8.1"}`, `"level": "note"`, rules.High},
		{"a score as a number", "x", `"properties": {"security-severity": 9}`, `"level": "note"`, rules.Critical},
		{"a score as a word", "x", `"properties": {"security-severity": "Low"}`, `"level": "error"`, rules.Low},
		{"a score of zero", "x", `"properties": {"security-severity": "0.0"}`, `"level": "error"`, rules.High},
		{"the result's score", "x", isError, `"properties": {"security-severity": "4.0"}`, rules.Medium},
		{"gosec's tag", "gosec", `"properties": {"tags": ["security", "MEDIUM"]}`, `"level": "error"`, rules.Medium},
		{"a tag of free text", "x", `"properties": {"tags": ["low"]}`, `"level": "error"`, rules.High},
		{"Bandit's word", "Bandit", isError, `"properties": {"issue_severity": "LOW"}`, rules.Low},
		{"the rule's level", "x", isError, `"kind": "review"`, rules.High},
		{"the result's level", "x", isError, `"level": "none"`, rules.Info},
		{"a skip in Checkov", "Checkov", isError, `"level": "warning", "suppressions": [{}]`, rules.High},
		{"a secret scanner", "Gitleaks", `"name": "r"`, `"kind": "fail"`, rules.High},
	} {
		got := readOne(t, c.tool, `{"id": "r", `+c.rule+`}`, `{"ruleId": "r", `+c.result+`}`)
		same(t, c.name, got.Severity, c.want)
	}
}

func TestFindsTheRule(t *testing.T) {
	const tool = `"tool": {
		"driver": {"name": "CodeQL", "rules": [
			{"id": "a", "shortDescription": {"text": "A"}}, {"id": "b", "shortDescription": {"text": "B"}}]},
		"extensions": [{"name": "empty"}, {"rules": [{"id": "c", "shortDescription": {"text": "C"}}]}]}`
	for result, want := range map[string]string{
		`{"ruleId": "b"}`:                                           "b B",
		`{"ruleIndex": 1}`:                                          "b B",
		`{"ruleId": "b", "ruleIndex": 0}`:                           "b B",
		`{"ruleId": "b/1", "ruleIndex": 1}`:                         "b/1 B",
		`{"ruleId": "c", "ruleIndex": -1}`:                          "c C",
		`{"rule": {"index": 0, "toolComponent": {"index": 1}}}`:     "c C",
		`{"ruleId": "d", "ruleIndex": 7, "message": {"text": "D"}}`: "d d",
		`{}`: "unnamed unnamed",
	} {
		got := read(t, logOf(`{`+tool+`, "results": [`+result+`]}`))[0].Results[0]
		same(t, result, got.Rule+" "+got.Title, want)
	}
}

func TestPaths(t *testing.T) {
	const roots = `"originalUriBaseIds": {"ROOT": {"uri": "file:///build/42/"}, "NONE": {}}`
	for uri, want := range map[string]string{
		"./src/a%20b.go":            "src/a b.go",
		`src\a.go`:                  "src/a.go",
		"100%.go":                   "100%.go",
		"file:///build/42/src/a.go": "src/a.go",
		"file:////src/a.go":         "/src/a.go",
		"https://me:pw@shop.test/cart;jsessionid=1?q=%zz": "https://shop.test/cart",
	} {
		same(t, uri, read(t, logOf(runOf("x", roots, entry{Path: uri})))[0].Results[0].Path, want)
	}

	const byIndex = `{"tool": {"driver": {"name": "x"}}, "artifacts": [{"location": {"uri": "a.go"}}],
		"results": [{"locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}, {}]}]}`
	same(t, "an artifact's index", read(t, logOf(byIndex))[0].Results[0].Path, "a.go")
}

func TestWhatIsAFinding(t *testing.T) {
	for more, want := range map[string]string{
		`"kind": "pass"`:                           "",
		`"kind": "notApplicable"`:                  "",
		`"kind": "informational"`:                  "",
		`"baselineState": "absent"`:                "",
		`"kind": "open"`:                           "false ",
		`"baselineState": "unchanged"`:             "false ",
		`"suppressions": []`:                       "false ",
		`"suppressions": [{"status": "rejected"}]`: "false ",
		`"fingerprints": {"a": {"b": 1}}`:          "false ",
		`"suppressions": [{"status": "accepted", "justification": "A test"}]`: "true A test",
	} {
		got := ""
		for _, result := range read(t, reportOf(entry{More: more}))[0].Results {
			got = fmt.Sprint(result.Suppressed, " ", result.Justification)
		}
		same(t, more, got, want)
	}
}

func TestFailedRuns(t *testing.T) {
	invocation := func(members string) string { return `"results": [], "invocations": [{}, {` + members + `}]` }
	for members, want := range map[string]bool{
		`"results": []`:   false,
		`"results": null`: true,
		`"other": []`:     true,
		`"results": [], "externalPropertyFileReferences": {"results": [{}]}`:    true,
		`"results": [], "externalPropertyFileReferences": {"taxonomies": [{}]}`: false,
		invocation(`"executionSuccessful": true, "exitCode": 1`):                false,
		invocation(`"executionSuccessful": false`):                              true,
		invocation(`"toolExecutionNotifications": [{"level": "warning"}, {}]`):  false,
		invocation(`"toolExecutionNotifications": [{}, {"level": "error"}]`):    true,
		invocation(`"toolConfigurationNotifications": [{"level": "error"}]`):    true,
	} {
		run := read(t, logOf(`{"tool": {"driver": {"name": "x"}}, `+members+`}`))[0]
		same(t, members, run.Failure != "", want)
	}
}

func TestRunsArePooledByToolAndScope(t *testing.T) {
	report := logOf(
		runOf("semgrep", "", entry{}),
		runOf("Semgrep OSS", sariftest.Failed, entry{}),
		runOf("CodeQL", `"automationDetails": {"id": "Go/1"}`, entry{}),
		runOf("CodeQL", `"automationDetails": {"id": "python/"}`, entry{}),
	)
	for scope, want := range map[string][]string{
		"":    {"semgrep  2 true", "codeql go 1 false", "codeql python 1 false"},
		"api": {"semgrep api 2 true", "codeql api 2 false"},
	} {
		runs, err := sarif.Read(strings.NewReader(report), scope)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, run := range runs {
			got = append(got, fmt.Sprintf("%s %s %d %t", run.Tool, run.Scope, len(run.Results), run.Failure != ""))
		}
		same(t, "runs", got, want)
	}
}

func gzipped(t *testing.T, content io.Reader) string {
	t.Helper()
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if _, err := io.Copy(w, content); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestEncodings(t *testing.T) {
	report := reportOf(entry{Path: "é.go"})
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(report)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"a byte order mark": "\ufeff" + report + "\r\n",
		"UTF-16":            utf16,
		"gzip":              gzipped(t, strings.NewReader(utf16)),
	} {
		same(t, name, read(t, file), read(t, report))
		same(t, name+" is SARIF", sarif.Is([]byte(file)), true)
	}
}

func TestRefusals(t *testing.T) {
	report := reportOf(entry{Message: "hunter2"})
	packed := gzipped(t, strings.NewReader(report))
	withResults := func(results string) string {
		return logOf(`{"tool": {"driver": {"name": "x"}}, "results": ` + results + `}`)
	}
	for file, want := range map[string]string{
		"":                                      "is not a SARIF report",
		"hunter2":                               "is not a SARIF report",
		"[]":                                    "is not a SARIF report",
		`{"bomFormat": "CycloneDX"}`:            "is not a SARIF report",
		`{"version": "1.0.0", "runs": []}`:      "is not a SARIF report",
		"PK\x03\x04":                            "is a zip archive",
		logOf():                                 "holds no run",
		logOf(`{"results": []}`):                "does not name its tool",
		report[:len(report)-3]:                  "is cut short",
		packed[:len(packed)-3]:                  "is damaged or cut short",
		report + report:                         "more after the end",
		withResults(`[hunter2]`):                "not valid JSON at byte",
		withResults(`"hunter2"`):                "wrong type",
		withResults(`[null]`):                   "wrong type",
		withResults(`[{"message": "hunter2"}]`): "wrong type",
		withResults(`[{"locations": {"hunter2": 1}}]`):                            "wrong type",
		withResults("[" + strings.Repeat("{},", sarif.MaxResults) + "{}]"):        "150000 results",
		logOf(strings.Repeat(runOf("x", "")+",", sarif.MaxRuns) + runOf("x", "")): "100 runs",
		withResults(`[{"codeFlows": ` + strings.Repeat("[", 100_000) + `}]`):      "is damaged",
	} {
		_, err := sarif.Read(strings.NewReader(file), "")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80q: got %v, want %q", file, err, want)
		}
	}
}

// padding is an endless list of short strings.
type padding struct{ read int }

func (p *padding) Read(buffer []byte) (int, error) {
	const item = `"................................................................................................",`
	n := copy(buffer, item[p.read%len(item):])
	p.read += n
	return n, nil
}

func TestOversizedReport(t *testing.T) {
	huge := func() io.Reader {
		return io.MultiReader(strings.NewReader(`{"padding": [`), io.LimitReader(new(padding), sarif.MaxSize))
	}
	_, err := sarif.Read(huge(), "")
	same(t, "plain", fmt.Sprint(err), "is over the limit of 200 MB")
	_, err = sarif.Read(strings.NewReader(gzipped(t, huge())), "")
	same(t, "packed", fmt.Sprint(err), "unpacks to more than the limit of 200 MB")
}

func TestDetection(t *testing.T) {
	report := reportOf(entry{})
	for file, want := range map[string]bool{
		report:                 true,
		report[:len(report)/2]: true,
		`{"runs": [{"results": [{"message": {}, "ruleId": "a"`: true,
		`{"runs": [{"tool": "k6", "results": [1]}]}`:           false,
		`{"bomFormat": "CycloneDX"}`:                           false,
		"Our SARIF has runs":                                   false,
	} {
		same(t, file, sarif.Is([]byte(file)), want)
	}
	for name, want := range map[string]bool{
		"a.sarif": true, "A.SARIF.json.gz": true, "gosec-sarif.json": true, "a.json": false, "sarif.md": false,
	} {
		same(t, name, sarif.HasReportName(name), want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(reportOf(entry{Code: `key = "a"`, Message: "[a](1) {0}", More: `"suppressions": [{}]`}))
	f.Add(logOf(`{"tool": {"driver": {"name": "x", "rules": [{"messageStrings": {"a": {"text": "{0}{"}}}]}},
		"results": [{"ruleIndex": 0, "message": {"id": "a", "arguments": ["b"]}}]}`))
	f.Fuzz(func(t *testing.T, file string) {
		runs, _ := sarif.Read(strings.NewReader(file), "")
		for _, run := range runs {
			for i, paired := range sarif.Pair(knownOf(run.Results), run.Results) {
				if paired == sarif.Unpaired || run.Results[paired].Identity != run.Results[i].Identity {
					t.Errorf("result %d is not paired with itself", i)
				}
			}
		}
	})
}
