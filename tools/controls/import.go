package controls

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/controls/catalog"
)

// maxControls keeps the inventory small enough for every call to load it.
const maxControls = 10000

// ImportRequest is the arguments of import_controls.
type ImportRequest struct {
	tools.ImportRequest
	Framework string `json:"framework,omitempty" jsonschema:"For the controls that name none"`
}

type importFile struct {
	catalog.File
	dryRun bool
}

var importControls = tools.NewPrepared(tools.Spec{
	Name:        Import,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "Create and update controls from a file: all of them, or none.",
}, func(_ tools.Settings, in ImportRequest) (importFile, error) {
	file, err := catalog.Read(in.Path, catalog.Options{Encoding: in.Encoding, Sheet: in.Sheet, Map: in.Map, Framework: in.Framework})
	if err != nil {
		return importFile{}, tools.BadArgument("path", "Nothing was imported: %v", err)
	}
	if problems := problemsOf(file); len(problems) > 0 {
		return importFile{}, refuse(problems)
	}
	return importFile{file, in.DryRun}, nil
}, func(c *tools.Call, file importFile) (tools.ImportReport, error) {
	report := tools.ImportReport{DryRun: file.dryRun, UnusedColumns: tools.FirstLines(file.Unused), Unclear: tools.FirstLines(file.Unclear), Skipped: tools.FirstLines(file.Skipped)}
	all, err := c.Controls()
	if err != nil {
		return report, err
	}
	changed, err := merge(all, file.Entries, &report)
	for i := 0; i < len(changed) && err == nil && !file.dryRun; i++ {
		err = c.SaveControl(changed[i])
	}
	c.Note(report.String())
	return report, err
})

func refuse(problems []string) error {
	return tools.Refuse(tools.Invalid, "Nothing was imported, because of these:").With(tools.FirstLines(problems)...)
}

var firstWord = regexp.MustCompile(`\pL+`)

// isSameFramework goes by the first word, since people write the edition in many ways. A control that names none fits any.
func isSameFramework(a, b rules.Control) bool {
	return a.Framework == "" || b.Framework == "" || strings.EqualFold(firstWord.FindString(a.Framework), firstWord.FindString(b.Framework))
}

func problemsOf(file catalog.File) []string {
	problems, places := file.Problems, map[string]string{}
	for _, e := range file.Entries {
		key := rules.ControlKey(e.ID)
		err := errors.Join(tools.CheckText("the id", e.ID, 60), tools.CheckText("the framework", e.Framework, tools.MaxLine), tools.CheckText("the owner", e.Owner, tools.MaxLine),
			tools.CheckText("the title", e.Title, 1000), tools.CheckText("the description", e.Description, 10000), tools.CheckText("the mappings", strings.Join(e.Mappings, " "), 5000))
		switch {
		case err != nil:
			problems = append(problems, e.Place+": "+err.Error())
		case places[key] != "":
			problems = append(problems, fmt.Sprintf("%s: %s is also in %s; ids must differ across frameworks too, as CIS-8.2 and PCI-8.2 do", e.Place, e.ID, places[key]))
		}
		places[key] = e.Place
	}
	return problems
}

// merge returns the controls to save. A file that is silent on a status never undoes an assessment.
func merge(all []store.StoredControl, entries []catalog.Entry, report *tools.ImportReport) (changed []rules.Control, err error) {
	byKey, byShortKey := map[string]rules.Control{}, map[string][]rules.Control{}
	for _, c := range all {
		short := rules.ShortControlKey(c.ID)
		byKey[rules.ControlKey(c.ID)], byShortKey[short] = c.Control, append(byShortKey[short], c.Control)
	}
	var clashes []string
	for _, e := range entries {
		key := rules.ControlKey(e.ID)
		was, exists := byKey[key]
		like := slices.DeleteFunc(slices.Clone(byShortKey[key]), func(c rules.Control) bool { return !isSameFramework(c, e.Control) })
		switch {
		case exists && !isSameFramework(was, e.Control):
			clashes = append(clashes, fmt.Sprintf("%s: %s is already a control of %s; put the framework before the id, as in PCI-8.2", e.Place, e.ID, was.Framework))
		case exists:
		case len(like) == 0:
			was = rules.Control{ID: e.ID, Status: rules.NotAssessed}
		case len(like) == 1 && (e.Framework != "" || unicode.IsLetter(rune(key[0]))):
			was, exists = like[0], true
		default:
			clashes = append(clashes, fmt.Sprintf("%s: %s may or may not be %s; give its framework, with --framework or in a column", e.Place, e.ID, like[0].ID))
		}
		change := apply(was, e.Control)
		switch {
		case !exists:
			report.Created++
		case len(change.Done) > 0:
			report.Updated++
			report.Changes = append(report.Changes, was.ID+": "+strings.Join(change.Done, "; "))
		default:
			report.Unchanged++
			continue
		}
		changed = append(changed, change.Control)
	}
	if len(clashes) > 0 {
		return nil, refuse(clashes)
	}
	if report.Changes = tools.FirstLines(report.Changes); len(all)+report.Created > maxControls {
		err = tools.Refuse(tools.Invalid, "Nothing was imported: that would make %d controls, and the limit is %d.", len(all)+report.Created, maxControls)
	}
	return changed, err
}
