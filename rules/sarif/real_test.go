package sarif_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sarif"
)

// readReal reads a report that a real scanner wrote. These are other people's files, so they are not in the project.
func readReal(t *testing.T, name string) sarif.Run {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../../../shared/data/sarif", name+".sarif"))
	if err != nil {
		t.Skip("needs the real reports:", err)
	}
	same(t, name+" is SARIF", sarif.Is(content), true)
	runs := read(t, string(content))
	same(t, name+"'s tools", len(runs), 1)
	return runs[0]
}

func TestRealReports(t *testing.T) {
	type summary struct {
		Results, HighOrWorse int
		Failed               bool
	}
	for name, want := range map[string]summary{
		"checkov":             {16, 16, false},
		"codeql":              {72, 11, false},
		"dependency-check":    {13, 9, false},
		"dockle":              {4, 1, false},
		"flawfinder":          {53, 2, false},
		"gitleaks":            {2, 2, false},
		"gosec":               {11, 4, false},
		"govulncheck":         {3, 1, false},
		"grype-cxf":           {22, 12, false},
		"lgtm-two-runs":       {510, 31, false},
		"spotbugs-failed":     {56, 0, true},
		"trivy-alpine":        {4, 0, false},
		"pair/bandit-failed":  {0, 0, true},
		"pair/semgrep-failed": {0, 0, true},
	} {
		run := readReal(t, name)
		got := summary{Results: len(run.Results), Failed: run.Failure != ""}
		for i, paired := range sarif.Pair(knownOf(run.Results), run.Results) {
			same(t, name+" paired with itself", paired, i)
			if run.Results[i].Severity.Rank() >= rules.High.Rank() {
				got.HighOrWorse++
			}
		}
		same(t, name, got, want)
	}
}

// Between the two scans every line moved, one flaw was fixed, and another was added. The last two results are equal.
func TestRealEdit(t *testing.T) {
	for tool, want := range map[string][]int{
		"bandit":  {0, 1, sarif.Unpaired, 3, 4},
		"semgrep": {0, sarif.Unpaired, 2, 3},
	} {
		before := readReal(t, "pair/"+tool+"-before")
		after := readReal(t, "pair/"+tool+"-after")
		same(t, tool, sarif.Pair(knownOf(before.Results), after.Results), want)
	}
}

func TestRealTexts(t *testing.T) {
	for name, want := range map[string][2]string{
		"gosec":               {"Use of Cryptographically Weak Pseudo-Random", ""},
		"grype-cxf":           {"CVE-2008-0732 in geronimo", "In geronimo-j2ee-management_1.1_spec 1.0.1. The"},
		"trivy-alpine":        {"openssl: information disclosure", "In libcrypto1.1 1.1.1c-r0, fixed in 1.1.1d-r0."},
		"pair/bandit-before":  {"import subprocess", "https://bandit.readthedocs.io/"},
		"pair/semgrep-before": {"MD5 is not collision resistant.", ""},
	} {
		got := readReal(t, name).Results[0]
		if !strings.HasPrefix(got.Title, want[0]) || !strings.HasPrefix(got.Details, want[1]) {
			t.Errorf("%s: got %q and %q, want %q", name, got.Title, got.Details, want)
		}
	}
}
