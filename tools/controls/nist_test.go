package controls_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func importText(t *testing.T, f *Fixture, content string) tools.ImportReport {
	t.Helper()
	return f.Do(Admin, "import_controls", importArguments(t, content)).(tools.ImportReport)
}

const (
	catalogYAML = `# a catalog
---
catalog:
  metadata: {title: SP 800-53}
  groups:
    - controls:
        - id: zz-2
          title: Doors
          params: [{id: p, select: {choice: [daily, hourly]}}]
          controls:
            - id: zz-2.1
              title: Locks
              props: [{name: label, value: ZZ-2(1)}]
              parts:
                - name: statement
                  prose: 'Check {{ insert: param, p }}:'
                  parts:
                    - {props: [{name: label, value: a.}], prose: "See [ZZ-3](#zz-3) & \"keys\"."}
            - {id: zz-2.2, title: Gone, props: [{name: status, value: withdrawn}]}
`
	catalogXML = `<?xml version="1.0" encoding="UTF-8"?>
<catalog xmlns="http://csrc.nist.gov/ns/oscal/1.0"><metadata><title>SP 800-53</title><role><title>Other</title></role></metadata>
<group><control id="zz-2"><title>Doors</title><param id="p"><select><choice> daily </choice><choice>hourly</choice></select></param>
  <control id="zz-2.1"><title>Locks</title><prop name="label" value="ZZ-2(1)"/>
    <part name="statement"><p>Check <insert type="param" id-ref="p"/>:</p>
      <part name="item"><prop name="label" value="a."/><p>See <a href="#zz-3">ZZ-3</a> &amp; <q>keys</q>.</p></part></part></control>
  <control id="zz-2.2"><title>Gone</title><prop name="status" value="withdrawn"/></control>
</control></group></catalog>`
	statement    = `"Check [daily; hourly]:` + "\n" + `a.  See ZZ-3 & ""keys""."`
	catalogSheet = "Control Identifier,Control (or Control Enhancement) Name,Control Text,Related Controls\n" +
		"ZZ-2,Doors,,None.\nZZ-2(1),Doors | Locks," + statement + ",ZZ-3.\nZZ-2(2),Doors | Gone,[Withdrawn: Moved to ZZ-3.],\n"
	referenceToolSheet = "Control (or Control Enhancement) Identifier,Control (or Control Enhancement) Name,Control Statement,Reference\n" +
		"ZZ-02,Doors,,One\nZZ-02,Doors,,Two\n,,,Three\nZZ-02(01),Locks," + statement + ",\nZZ-02(02),Gone,[Incorporated into ZZ-3],\n"
	baselinesSheet = "SORT-AS,Control Identifier,Control (or Control Enhancement) Name,Withdrawn,Security Control Baseline - Low,Security Control Baseline - Moderate\n" +
		"ZZ-02-00,ZZ-2,Doors,,x,x\nZZ-02-01,ZZ-2(1),Doors | Locks,,,x\nZZ-02-02,ZZ-2(2),Doors | Gone,Yes,,\n"
)

func TestEachOfNISTsFormsGivesTheSameControls(t *testing.T) {
	t.Parallel()
	for _, content := range []string{catalogYAML, catalogXML, catalogSheet, referenceToolSheet} {
		f := with(Empty(t))
		report := importText(t, f, content)
		got := fmt.Sprint(report, report.Skipped[0], get(f, "zz-2.1").Control)
		const want = "2 created, 0 updated, 0 unchangedwithdrawn controls: 1" +
			"{NIST-ZZ-2(1) NIST 800-53 Doors: Locks Check [daily; hourly]:\na. See ZZ-3 & \"keys\". not_assessed  []}"
		if got != want {
			t.Errorf("%.30q: got %s", content, got)
		}
		if again := importText(t, f, baselinesSheet); again.String() != "0 created, 0 updated, 2 unchanged" {
			t.Errorf("%.30q, and then the baselines: %v", content, again)
		}
	}
}

func TestOneBaseline(t *testing.T) {
	t.Parallel()
	f := with(Empty(t))
	low := func(content string) string {
		return strings.Replace(importArguments(t, content), "{", `{"baseline": "low", `, 1)
	}
	f.Refused(tools.Invalid, Admin, "import_controls", low(catalogSheet))
	f.Refused(tools.Invalid, Admin, "import_controls", low(catalogXML))
	if report := f.Do(Admin, "import_controls", low(baselinesSheet)).(tools.ImportReport); report.Created != 1 || get(f, "ZZ-2").Title != "Doors" {
		t.Errorf("got %v", report)
	}
}

func TestAControlWithoutItsPrefixIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	f := with(Empty(t))
	importText(t, f, "id,status\nZZ-2,partial\n")
	if got := fmt.Sprint(importText(t, f, catalogSheet), " ", get(f, "ZZ-2").Status); got != "1 created, 1 updated, 0 unchanged partial" {
		t.Errorf("got %s", got)
	}
}

func TestTheCSFInBothForms(t *testing.T) {
	t.Parallel()
	f := with(Empty(t))
	report := importText(t, f, "A title\nFunction,Category,Subcategory,Implementation Examples\nGUARD (GD): All,,,\n"+
		",Gates (GD.GA): Gates are kept,,\n,,GD.GA-01: Gates are shut,Ex1: Shut them\n,,GD.GA-02: [Withdrawn: Moved to GD.GA-01],\n")
	if got := fmt.Sprint(report, get(f, "gd.ga-1").Control); got != "2 created, 0 updated, 0 unchanged {GD.GA-01 NIST CSF Gates: Gates are shut Gates are shut not_assessed  []}" {
		t.Errorf("got %s", got)
	}
	again := importText(t, f, `{"catalog": {"metadata": {"title": "Electronic Version of NIST Cybersecurity Framework 2.0"}, "groups": [{"controls": [
		{"id": "GD.GA", "title": "Gates", "props": [{"name": "label", "value": "Gates (GD.GA)"}], "parts": [{"name": "statement", "prose": "Gates are kept"}],
		"controls": [{"id": "GD.GA-01", "title": "GD.GA-01", "parts": [{"name": "statement", "prose": "Gates are shut"}]}]}]}]}}`)
	if again.Unchanged != 2 {
		t.Errorf("in OSCAL: %v", again)
	}
}

func TestLongTextsOfAControlRefuseNothing(t *testing.T) {
	t.Parallel()
	f := with(Empty(t))
	content := "controls:\n  - id: 8.10\n    title: " + strings.Repeat("long ", 300) + "\n    mappings: [" + strings.Repeat("AB-1, ", 2000) + "]\n"
	if report := importText(t, f, content); len(report.TooLong) != 2 || get(f, "8.10").ID != "8.10" {
		t.Errorf("got %+v", report)
	}
	if again := importText(t, f, content); again.Unchanged != 1 {
		t.Errorf("again: %v", again)
	}
}

func TestWhatIsNoCatalogOrTooLargeIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	f, many := with(Empty(t)), strings.Repeat
	aliases := "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	insert := many("{{ insert: param, p }}", 40)
	for content, cause := range map[string]string{
		"profile:\n  imports: [{href: x}]\n":                "-resolved-profile_catalog.json",
		`<profile><import href="x"/></profile>`:             "import its resolved catalog",
		`<system-security-plan/>`:                           "must be an OSCAL catalog",
		"<catalog>\n<control id=\"a-1\">":                   "line 2 is not valid XML",
		"catalog: [\n":                                      "not valid YAML",
		"controls:\n- {id: A-1, id: A-2}\n":                 `line 2 gives "id" a second time`,
		"controls: []\n---\ncontrols: []\n":                 "a second document",
		aliases + "catalog: *a40\n":                         "with each alias written out",
		"catalog: &a {groups: [*a]}\n":                      "nested over 100 levels",
		"controls: [" + many("a,", 600_000) + "]":           "over 600,000 values",
		`{"catalog": {"groups": [` + many("{},", 300_000):   "over 600,000 values",
		"<catalog>" + many("<group>", 200):                  "nested over 100 levels",
		"<catalog>" + many("<group/>", 300_000):             "too many elements",
		"[" + many(`{"id": "A-1"},`, 10_000) + `{"id": 2}]`: "over 10000 controls",
		`{"catalog": {"params": [{"id": "p", "label": "` + insert + `"}], "controls": [{"id": "a-1",
			"parts": [{"name": "statement", "prose": "` + insert + `"}]}]}}`: "over 16 MB of text",
	} {
		if got := f.Refused(tools.Invalid, Admin, "import_controls", importArguments(t, content)); !strings.Contains(got.Error(), cause) {
			t.Errorf("%.40q: %.300s", content, got.Error())
		}
	}
}
