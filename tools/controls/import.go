package controls

import (
	"errors"
	"fmt"
	"strings"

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
		return importFile{}, tools.Refuse(tools.Invalid, "Nothing was imported, because of these:").With(tools.FirstLines(problems)...)
	}
	return importFile{file, in.DryRun}, nil
}, func(c *tools.Call, file importFile) (tools.ImportReport, error) {
	report := tools.ImportReport{DryRun: file.dryRun, UnusedColumns: tools.FirstLines(file.Unused), Unclear: []string{}, Skipped: tools.FirstLines(file.Skipped)}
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
	known := map[string]rules.Control{}
	for _, c := range all {
		known[rules.ControlKey(c.ID)] = c.Control
	}
	for _, e := range entries {
		was, exists := known[rules.ControlKey(e.ID)]
		if !exists {
			was = rules.Control{ID: e.ID, Status: rules.NotAssessed}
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
	if report.Changes = tools.FirstLines(report.Changes); len(all)+report.Created > maxControls {
		err = tools.Refuse(tools.Invalid, "Nothing was imported: that would make %d controls, and the limit is %d.", len(all)+report.Created, maxControls)
	}
	return changed, err
}
