package controls_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"prodsec/rules"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// importArguments writes a file, and returns the arguments that import it.
func importArguments(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "controls")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return `{"path": ` + strconv.Quote(path) + `}`
}

func importText(t *testing.T, f *Fixture, content string) tools.ImportReport {
	t.Helper()
	return f.Do(Admin, "import_controls", importArguments(t, content)).(tools.ImportReport)
}

// A badFile is refused with a message that has the cause in it.
type badFile struct{ content, cause string }

func checkBadFiles(t *testing.T, f *Fixture, files []badFile) {
	t.Helper()
	for _, file := range files {
		refusal := f.Refused(tools.Invalid, Admin, "import_controls", importArguments(t, file.content))
		if !strings.Contains(refusal.Error(), file.cause) {
			t.Errorf("%.40q: got %.300s, want %s", file.content, refusal.Error(), file.cause)
		}
	}
}

func workbookOf(t *testing.T, rows ...[]string) string {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestEveryFormOfFileGivesTheSameControl(t *testing.T) {
	t.Parallel()
	const byteOrderMark = "\ufeff"
	for name, content := range map[string]string{
		"workbook": workbookOf(t,
			[]string{"Our controls"},
			[]string{"Control ID", "Framework", "Name", "Status", "Owner", "Maps to"},
			[]string{"ISO-8.10", "ISO", "Deletion", "Partial", "IT", "A-1\nB-2"},
		),
		"CSV": "id,framework,title,status,owner,mappings\nISO-8.10,ISO,Deletion,partial,IT,A-1; B-2\n",
		"CSV with semicolons": byteOrderMark +
			"Control ID;Standard;Control name;Implementation status;Control owner;Maps to\r\n" +
			"Data;;;;;\r\n" +
			" ISO-8.10 ;ISO;Deletion;Partially Implemented;IT;A-1, B-2\r\n",
		"JSON list": `[{"id": "ISO-8.10", "framework": "ISO", "title": "Deletion", "description": null,
			"status": "partial", "owner": "IT", "mappings": ["A-1", "B-2"]}]`,
		"JSON object": byteOrderMark + `{"controls": [{"control_id": "ISO-8.10", "Framework": "ISO", "name": "Deletion",
			"status": "PARTIAL", "owner": "IT", "maps_to": {"a": ["A-1"], "b": "B-2"}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			f := Empty(t)
			importText(t, f, content)
			Same(t, "the control", getControl(f, "iso 8.10").Control, rules.Control{
				ID:        "ISO-8.10",
				Framework: "ISO",
				Title:     "Deletion",
				Status:    rules.Partial,
				Owner:     "IT",
				Mappings:  []string{"A-1", "B-2"},
			})
			Same(t, "unchanged by a second import", importText(t, f, content).Unchanged, 1)
		})
	}
}

func TestAFileWithAFaultImportsNothing(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	checkBadFiles(t, f, []badFile{
		{"id,status\nA-1,yes\nA-2,mostly\n", `row 3: the status "mostly"`},
		{"id,title\nA-1,x\na-01,y\n", "row 3: a-01 is also in row 2"},
		{"id,title\nA-1,x\n,y\nA-2,z,z\n", "row 4: it has more cells"},
		{"id,title,owner\n,y,z\n", "row 2: it has no id"},
		{"id,title\n", "lists no control"},
		{`{"profile": {}}`, "OSCAL profile"},
		{`{"bomFormat": "CycloneDX"}`, "must be an OSCAL catalog"},
		{"[{\"id\": \"A-1\"},\n", "line 2 is not valid JSON"},
		{`[{"id": "A-1", "control_id": "A-2"}]`, "both give its id"},
	})
	f.Refused(tools.NotFound, Reviewer, "list_gaps", `{}`)
}

func TestAnImportNeverMixesUpTwoControls(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	importText(t, f, `id,framework,status
8.2,PCI DSS,implemented
AC-2,,None
6.3,CIS Controls v8,N/A
NIST-IR-4,,unknown
`)
	for id, status := range map[string]rules.ControlStatus{
		"8.2":       rules.Implemented,
		"CIS-8.2":   rules.NotImplemented,
		"NIST-AC-2": rules.NotImplemented,
		"CIS-6.3":   rules.NotAssessed,
		"IR-4":      rules.NotAssessed,
	} {
		Same(t, id, getControl(f, id).Status, status)
	}

	checkBadFiles(t, f, []badFile{
		{"id,framework\n8.2,ISO\n", "already a control of PCI DSS"},
		{"id,status\n11.2,no\n", "may or may not be CIS-11.2"},
	})
}

func TestLongTextsOfAControlRefuseNothing(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	title := strings.Repeat("long ", 300)
	mappings := strings.Repeat("AB-1, ", 2000)
	content := "controls:\n  - id: 8.10\n    title: " + title + "\n    mappings: [" + mappings + "]\n"

	Same(t, "texts that were cut", len(importText(t, f, content).TooLong), 2)
	Same(t, "id", getControl(f, "8.10").ID, "8.10")
	Same(t, "unchanged by a second import", importText(t, f, content).Unchanged, 1)
}
