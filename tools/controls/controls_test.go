package controls_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

func with(f *Fixture) *Fixture {
	f.Configure(f.Settings, controls.Tools()...)
	return f
}

func importArguments(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "controls")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return `{"path": ` + strconv.Quote(path) + `}`
}

func get(f *Fixture, id string) controls.Detail {
	return f.Do(Reviewer, "get_control", `{"control_id": "`+id+`"}`).(controls.Detail)
}

func found(f *Fixture, query string) []string {
	return tools.Convert(f.Do(Reviewer, "search_controls", `{"query": "`+query+`"}`).(controls.Matches).Controls, func(m controls.Match) string { return m.ID })
}

func wantLoggingGap(t *testing.T, f *Fixture) {
	t.Helper()
	got := found(f, "we got flagged for missing S3 access logging, where is the gap?")
	if !slices.Equal(slices.Sorted(slices.Values(got)), []string{"CIS-8.2", "NIST-AU-2", "NIST-AU-3", "SOC2-CC7.2"}) {
		t.Errorf("got %v", got)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	f := with(Sample(t))
	wantLoggingGap(t, f)
	for query, first := range map[string]string{"restoring a backup": "CIS-11.2", "2fa": "CIS-6.3", "who approves deployments?": "SOC2-CC8.1"} {
		if got := found(f, query); len(got) == 0 || got[0] != first {
			t.Errorf("%s: got %v", query, got)
		}
	}
	if got := found(f, "zebras"); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestIDsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	f := with(Sample(t))
	for typed, id := range map[string]string{"au-02": "NIST-AU-2", "NIST 800-53 AU 2": "NIST-AU-2", "cis v8 8.2": "CIS-8.2", "SOC 2 CC7.2": "SOC2-CC7.2", "cc7.2": "SOC2-CC7.2"} {
		if got := get(f, typed).ID; got != id {
			t.Errorf("%s: got %s", typed, got)
		}
	}
	for _, typed := range []string{"2", "CIS-8.20", "AU-2(1)", "PCI-8.2"} {
		f.Refused(tools.NotFound, Reviewer, "get_control", `{"control_id": "`+typed+`"}`)
	}
}

func TestWhatIsNotAssessedIsAGap(t *testing.T) {
	t.Parallel()
	with(Empty(t)).Refused(tools.NotFound, Reviewer, "list_gaps", `{}`)
	f := with(Sample(t))
	f.Refused(tools.Invalid, Reviewer, "list_gaps", `{"framework": "ISO"}`)
	gaps := func() string {
		return fmt.Sprint(tools.Convert(f.Do(Reviewer, "list_gaps", `{"framework": "soc2"}`).(controls.Gaps).Controls, func(c rules.Control) string { return c.ID }))
	}
	before := gaps()
	f.Do(Reviewer, "update_control", `{"control_id": "CC7.2", "status": "implemented"}`)
	if after := gaps(); before != "[SOC2-CC7.2 SOC2-CC8.1]" || after != "[SOC2-CC8.1]" {
		t.Errorf("%s, then %s", before, after)
	}
}

func TestAControlCountsTheProductsThatCompletedItsService(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Settings.Policy = Policy(t, string(config.DefaultPolicy)+"services: [{name: sast, controls: [SA-11]}]\n")
	if got := get(with(f), "NIST-SA-11").Services; !slices.Equal(got, []controls.Coverage{{Service: "SAST", Required: 5, Complete: 2}}) {
		t.Errorf("got %+v", got)
	}
	if _, err := rules.ParsePolicy("p", []byte(string(config.DefaultPolicy)+"services: [{name: SAZT, controls: [X-1]}]\n")); err == nil || !strings.Contains(err.Error(), "did you mean SAST") {
		t.Errorf("got %v", err)
	}
}

func TestEveryFormOfFileGivesTheSameControl(t *testing.T) {
	t.Parallel()
	book := excelize.NewFile()
	for cell, row := range map[string][]string{
		"A1": {"Our controls"}, "A2": {"Control ID", "Framework", "Name", "Status", "Owner", "Maps to"}, "A3": {"ISO-8.10", "ISO", "Deletion", "Partial", "IT", "A-1\nB-2"},
	} {
		if err := book.SetSheetRow("Sheet1", cell, &row); err != nil {
			t.Fatal(err)
		}
	}
	xlsx, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{
		xlsx.String(),
		"id,framework,title,status,owner,mappings\nISO-8.10,ISO,Deletion,partial,IT,A-1; B-2\n",
		"\ufeffControl ID;Standard;Control name;Implementation status;Control owner;Maps to\r\nData;;;;;\r\n ISO-8.10 ;ISO;Deletion;Partially Implemented;IT;A-1, B-2\r\n",
		`[{"id": "ISO-8.10", "framework": "ISO", "title": "Deletion", "description": null, "status": "partial", "owner": "IT", "mappings": ["A-1", "B-2"]}]`,
		"\ufeff" + `{"controls": [{"control_id": "ISO-8.10", "Framework": "ISO", "name": "Deletion", "status": "PARTIAL", "owner": "IT", "maps_to": {"a": ["A-1"], "b": "B-2"}}]}`,
	} {
		f := with(Empty(t))
		f.Do(Admin, "import_controls", importArguments(t, content))
		if got := fmt.Sprint(get(f, "iso 8.10").Control); got != "{ISO-8.10 ISO Deletion  partial IT [A-1 B-2]}" {
			t.Errorf("%.40q: got %s", content, got)
		}
		if again := f.Do(Admin, "import_controls", importArguments(t, content)).(tools.ImportReport); again.Unchanged != 1 {
			t.Errorf("%.40q again: %v", content, again)
		}
	}
}

func TestAFileWithAFaultImportsNothing(t *testing.T) {
	t.Parallel()
	f := with(Empty(t))
	for content, cause := range map[string]string{
		"id,status\nA-1,yes\nA-2,mostly\n":     `row 3: the status "mostly"`,
		"id,title\nA-1,x\na-01,y\n":            "row 3: a-01 is also in row 2",
		"id,title\nA-1,x\n,y\nA-2,z,z\n":       "row 4: it has more cells",
		"id,title,owner\n,y,z\n":               "row 2: it has no id",
		"id,title\n":                           "lists no control",
		`{"profile": {}}`:                      "OSCAL profile",
		`{"bomFormat": "CycloneDX"}`:           "must be an OSCAL catalog",
		"[{\"id\": \"A-1\"},\n":                "line 2 is not valid JSON",
		`[{"id": "A-1", "control_id": "A-2"}]`: "both give its id",
	} {
		if got := f.Refused(tools.Invalid, Admin, "import_controls", importArguments(t, content)); !strings.Contains(got.Error(), cause) {
			t.Errorf("%q: %v", content, &got)
		}
	}
	f.Refused(tools.NotFound, Reviewer, "list_gaps", `{}`)
}

func TestAnImportNeverMixesUpTwoControls(t *testing.T) {
	t.Parallel()
	f := with(Sample(t))
	f.Do(Admin, "import_controls", importArguments(t, "id,framework,status\n8.2,PCI DSS,implemented\nAC-2,,None\n6.3,CIS Controls v8,N/A\nNIST-IR-4,,unknown\n"))
	got := tools.Convert([]string{"8.2", "CIS-8.2", "NIST-AC-2", "CIS-6.3", "IR-4"}, func(id string) rules.ControlStatus { return get(f, id).Status })
	if fmt.Sprint(got) != "[implemented not_implemented not_implemented not_assessed not_assessed]" {
		t.Errorf("got %v", got)
	}
	for content, cause := range map[string]string{"id,framework\n8.2,ISO\n": "already a control of PCI DSS", "id,status\n11.2,no\n": "may or may not be CIS-11.2"} {
		if got := f.Refused(tools.Invalid, Admin, "import_controls", importArguments(t, content)); !strings.Contains(got.Error(), cause) {
			t.Errorf("%q: %v", content, &got)
		}
	}
}

func TestOSCAL(t *testing.T) {
	t.Parallel()
	f := with(Sample(t))
	report := f.Do(Admin, "import_controls", importArguments(t, `{"catalog": {"metadata": {"title": "SP 800-53"}, "groups": [{"controls": [
		{"id": "au-2", "title": "Parent", "params": [{"id": "p", "label": "how often"}, {"id": "q", "select": {"choice": ["now", "{{ insert: param, p }}"]}}], "controls": [
			{"id": "au-2.1", "title": "Child", "props": [{"name": "label", "value": "AU-02(01)", "class": "padded"}, {"name": "label", "value": "AU-2(1)"}], "parts": [
				{"name": "statement", "prose": "Look {{ insert: param, q }}:", "parts": [{"props": [{"name": "label", "value": "a."}], "prose": "See [AU-3](#au-3)."}]},
				{"name": "guidance", "prose": "Not this."}]},
			{"id": "au-2.2", "title": "Gone", "props": [{"name": "status", "value": "withdrawn"}]}]}]}]}}`)).(tools.ImportReport)
	child := get(f, "au-2.1")
	if got := fmt.Sprint(report, child.Control, get(f, "AU-2").Status); got != "1 created, 1 updated, 0 unchanged "+
		"{NIST-AU-2(1) NIST 800-53 Parent: Child Look [now; [how often]]:\na. See AU-3. not_assessed  []}partial" {
		t.Errorf("got %s", got)
	}
}

func TestNISTsOwnCatalog(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../../../shared/data/controls/nist-800-53r5-moderate.json")
	if err != nil {
		t.Skip("NIST's catalog is not on this machine")
	}
	f := with(Sample(t))
	if report := f.Do(Admin, "import_controls", importArguments(t, string(content))).(tools.ImportReport); report.Created+report.Updated != 287 {
		t.Errorf("got %v", report)
	}
	for _, gap := range f.Do(Reviewer, "list_gaps", `{"limit": 500}`).(controls.Gaps).Controls {
		if c := get(f, gap.ID); c.ID != gap.ID || c.Description == "" || strings.Contains(c.Description, "{{") {
			t.Errorf("%s: %+v", gap.ID, c.Control)
		}
	}
	wantLoggingGap(t, f)
}
