package controls_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

// These files give the same controls in each of the forms in which NIST publishes a catalog.

const catalogYAML = `# a catalog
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

const catalogXML = `<?xml version="1.0" encoding="UTF-8"?>
<catalog xmlns="http://csrc.nist.gov/ns/oscal/1.0">
<metadata><title>SP 800-53</title><role><title>Other</title></role></metadata>
<group><control id="zz-2"><title>Doors</title>
  <param id="p"><select><choice> daily </choice><choice>hourly</choice></select></param>
  <control id="zz-2.1"><title>Locks</title><prop name="label" value="ZZ-2(1)"/>
    <part name="statement"><p>Check <insert type="param" id-ref="p"/>:</p>
      <part name="item"><prop name="label" value="a."/><p>See <a href="#zz-3">ZZ-3</a> &amp; <q>keys</q>.</p></part>
    </part></control>
  <control id="zz-2.2"><title>Gone</title><prop name="status" value="withdrawn"/></control>
</control></group></catalog>`

const catalogSheet = `Control Identifier,Control (or Control Enhancement) Name,Control Text,Related Controls
ZZ-2,Doors,,None.
ZZ-2(1),Doors | Locks,"Check [daily; hourly]:
a.  See ZZ-3 & ""keys"".",ZZ-3.
ZZ-2(2),Doors | Gone,[Withdrawn: Moved to ZZ-3.],
`

const referenceToolSheet = "Control (or Control Enhancement) Identifier,Control (or Control Enhancement) Name," +
	`Control Statement,Reference
ZZ-02,Doors,,One
ZZ-02,Doors,,Two
,,,Three
ZZ-02(01),Locks,"Check [daily; hourly]:
a.  See ZZ-3 & ""keys"".",
ZZ-02(02),Gone,[Incorporated into ZZ-3],
`

const baselinesSheet = "SORT-AS,Control Identifier,Control (or Control Enhancement) Name,Withdrawn," +
	`Security Control Baseline - Low,Security Control Baseline - Moderate
ZZ-02-00,ZZ-2,Doors,,x,x
ZZ-02-01,ZZ-2(1),Doors | Locks,,,x
ZZ-02-02,ZZ-2(2),Doors | Gone,Yes,,
`

func TestEachOfNISTsFormsGivesTheSameControls(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"YAML":           catalogYAML,
		"XML":            catalogXML,
		"spreadsheet":    catalogSheet,
		"reference tool": referenceToolSheet,
	} {
		t.Run(name, func(t *testing.T) {
			f := Empty(t)
			report := importText(t, f, content)
			Same(t, "counts", report.String(), "2 created, 0 updated, 0 unchanged")
			Same(t, "skipped", report.Skipped[0], "withdrawn controls: 1")

			const want = "{NIST-ZZ-2(1) NIST 800-53 Doors: Locks " +
				"Check [daily; hourly]:\na. See ZZ-3 & \"keys\". not_assessed  []}"
			Same(t, "the enhancement", fmt.Sprint(getControl(f, "zz-2.1").Control), want)

			again := importText(t, f, baselinesSheet)
			Same(t, "counts of the baselines", again.String(), "0 created, 0 updated, 2 unchanged")
		})
	}
}

func TestOneBaseline(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	lowOf := func(content string) string {
		return strings.Replace(importArguments(t, content), "{", `{"baseline": "low", `, 1)
	}
	f.Refused(tools.Invalid, Admin, "import_controls", lowOf(catalogSheet))
	f.Refused(tools.Invalid, Admin, "import_controls", lowOf(catalogXML))

	report := f.Do(Admin, "import_controls", lowOf(baselinesSheet)).(tools.ImportReport)
	Same(t, "created", report.Created, 1)
	Same(t, "title", getControl(f, "ZZ-2").Title, "Doors")
}

func TestAControlWithoutItsPrefixIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	importText(t, f, "id,status\nZZ-2,partial\n")

	report := importText(t, f, catalogSheet)
	Same(t, "counts", report.String(), "1 created, 1 updated, 0 unchanged")
	Same(t, "status", getControl(f, "ZZ-2").Status, "partial")
}

func TestTheCSFInBothForms(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	report := importText(t, f, `A title
Function,Category,Subcategory,Implementation Examples
GUARD (GD): All,,,
,Gates (GD.GA): Gates are kept,,
,,GD.GA-01: Gates are shut,Ex1: Shut them
,,GD.GA-02: [Withdrawn: Moved to GD.GA-01],
`)
	Same(t, "counts", report.String(), "2 created, 0 updated, 0 unchanged")
	const want = "{GD.GA-01 NIST CSF Gates: Gates are shut Gates are shut not_assessed  []}"
	Same(t, "the subcategory", fmt.Sprint(getControl(f, "gd.ga-1").Control), want)

	again := importText(t, f, `{"catalog": {
		"metadata": {"title": "Electronic Version of NIST Cybersecurity Framework 2.0"},
		"groups": [{"controls": [{
			"id": "GD.GA", "title": "Gates",
			"props": [{"name": "label", "value": "Gates (GD.GA)"}],
			"parts": [{"name": "statement", "prose": "Gates are kept"}],
			"controls": [{
				"id": "GD.GA-01", "title": "GD.GA-01",
				"parts": [{"name": "statement", "prose": "Gates are shut"}]
			}]
		}]}]
	}}`)
	Same(t, "unchanged in OSCAL", again.Unchanged, 2)
}

func TestOSCAL(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	report := importText(t, f, `{"catalog": {"metadata": {"title": "SP 800-53"}, "groups": [{"controls": [{
		"id": "au-2", "title": "Parent",
		"params": [
			{"id": "p", "label": "how often"},
			{"id": "q", "select": {"choice": ["now", "{{ insert: param, p }}"]}}
		],
		"controls": [{
			"id": "au-2.1", "title": "Child",
			"props": [
				{"name": "label", "value": "AU-02(01)", "class": "padded"},
				{"name": "label", "value": "AU-2(1)"}
			],
			"parts": [{
				"name": "statement", "prose": "Look {{ insert: param, q }}:",
				"parts": [{"props": [{"name": "label", "value": "a."}], "prose": "See [AU-3](#au-3)."}]
			}, {
				"name": "guidance", "prose": "Not this."
			}]
		}, {
			"id": "au-2.2", "title": "Gone", "props": [{"name": "status", "value": "withdrawn"}]
		}]
	}]}]}}`)

	Same(t, "counts", report.String(), "1 created, 1 updated, 0 unchanged")
	const want = "{NIST-AU-2(1) NIST 800-53 Parent: Child Look [now; [how often]]:\na. See AU-3. not_assessed  []}"
	Same(t, "the child", fmt.Sprint(getControl(f, "au-2.1").Control), want)
	Same(t, "the parent's status", getControl(f, "AU-2").Status, "partial")
}

func TestNISTsOwnCatalog(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../../../shared/data/controls/nist-800-53r5-moderate.json")
	if err != nil {
		t.Skip("NIST's catalog is not on this machine")
	}
	f := Sample(t)
	report := importText(t, f, string(content))
	Same(t, "created and updated", report.Created+report.Updated, 287)

	gaps := f.Do(Reviewer, "list_gaps", `{"limit": 500}`).(controls.Gaps)
	for _, gap := range gaps.Controls {
		c := getControl(f, gap.ID)
		if c.ID != gap.ID || c.Description == "" || strings.Contains(c.Description, "{{") {
			t.Errorf("%s: %+v", gap.ID, c.Control)
		}
	}
	checkLoggingGaps(t, f)
}
