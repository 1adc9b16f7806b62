package controls

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/controls/catalog"
)

// ImportRequest is the arguments of import_controls.
type ImportRequest struct {
	tools.ImportRequest
	Framework string `json:"framework,omitempty" jsonschema:"For the controls that name none"`
	Baseline  string `json:"baseline,omitempty" enum:"low,moderate,high,privacy" jsonschema:"Take only this baseline from a spreadsheet of SP 800-53"`
}

type importFile struct {
	ImportRequest
	file    catalog.File
	tooLong []string
}

var importControls = tools.Define(tools.Tool[importFile, tools.ImportReport]{
	Name:        "import_controls",
	Description: "Create and update controls from a file: all of them, or none.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     prepareImportControls,
	Run:         runImportControls,
	Card:        tools.ImportCard,
})

func prepareImportControls(_ tools.Settings, in *importFile) error {
	file, err := catalog.Read(in.Path, catalog.Options{
		Encoding: in.Encoding, Sheet: in.Sheet, Map: in.Map, Framework: in.Framework, Baseline: in.Baseline,
	})
	if err != nil {
		return tools.BadArgument("path", "Nothing was imported: %v", err)
	}
	var tooLong tools.ShortList
	for i := range file.Entries {
		tooLong.Add(fit(&file.Entries[i])...)
	}
	if file.Withdrawn > 0 {
		file.Skipped = slices.Insert(file.Skipped, 0, fmt.Sprintf("withdrawn controls: %d", file.Withdrawn))
	}
	if problems := problemsOf(file); len(problems) > 0 {
		return refuse(problems)
	}
	in.file = file
	in.tooLong = tooLong.Lines()
	return nil
}

func runImportControls(c *tools.Context, in importFile) (tools.ImportReport, error) {
	file := in.file
	report := tools.ImportReport{
		DryRun: in.DryRun, UnusedColumns: tools.FirstLines(file.Unused), Unclear: tools.FirstLines(file.Unclear),
		Skipped: tools.FirstLines(file.Skipped), TooLong: in.tooLong,
	}
	all, err := c.Controls()
	if err != nil {
		return report, err
	}
	changed, err := merge(all, file.Entries, &report)
	for i := 0; i < len(changed) && err == nil && !in.DryRun; i++ {
		err = c.SaveControl(changed[i])
	}
	c.Note(report.String())
	return report, err
}

func refuse(problems []string) error {
	return tools.Refuse(tools.Invalid, "Nothing was imported, because of these:").With(tools.FirstLines(problems)...)
}

var firstWord = regexp.MustCompile(`\pL+`)

// isSameFramework goes by the first word, since people write the edition in many ways. A control that names none fits any.
func isSameFramework(a, b rules.Control) bool {
	if a.Framework == "" || b.Framework == "" || catalog.FrameworkOf(a.Framework) == catalog.FrameworkOf(b.Framework) {
		return true
	}
	return strings.EqualFold(firstWord.FindString(a.Framework), firstWord.FindString(b.Framework))
}

// The greatest lengths of a control's texts.
const (
	maxTitle       = 1000
	maxDescription = 10000
	maxMappings    = 5000
)

// fit cuts the texts that would otherwise refuse the whole import, and says which.
func fit(e *catalog.Entry) (notes []string) {
	for _, cell := range []struct {
		label string
		text  *string
		limit int
	}{
		{"framework", &e.Framework, tools.MaxLine},
		{"owner", &e.Owner, tools.MaxLine},
		{"title", &e.Title, maxTitle},
		{"description", &e.Description, maxDescription},
	} {
		if length := utf8.RuneCountInString(*cell.text); length > cell.limit {
			*cell.text = tools.Shorten(*cell.text, cell.limit)
			notes = append(notes, fmt.Sprintf("%s: the %s has %d characters, so it is cut to %d", e.Place, cell.label, length, cell.limit))
		}
	}
	length := 0
	for i, id := range e.Mappings {
		length += utf8.RuneCountInString(id) + 1
		if length > maxMappings+1 {
			notes = append(notes, fmt.Sprintf("%s: only the first %d of its %d mappings fit", e.Place, i, len(e.Mappings)))
			e.Mappings = slices.Clone(e.Mappings[:i])
			break
		}
	}
	return notes
}

func problemsOf(file catalog.File) []string {
	problems, places := file.Problems, map[string]string{}
	for _, e := range file.Entries {
		key := rules.ControlKey(e.ID)
		err := errors.Join(tools.CheckText("the id", e.ID, 60), tools.CheckText("the framework", e.Framework, tools.MaxLine), tools.CheckText("the owner", e.Owner, tools.MaxLine),
			tools.CheckText("the title", e.Title, maxTitle), tools.CheckText("the description", e.Description, maxDescription),
			tools.CheckText("the mappings", strings.Join(e.Mappings, " "), maxMappings))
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
	inFile := map[string]bool{}
	for _, e := range entries {
		inFile[rules.ControlKey(e.ID)] = true
	}
	var clashes []string
	for _, e := range entries {
		key := rules.ControlKey(e.ID)
		was, exists := byKey[key]
		like := slices.Clone(byShortKey[key])
		short := rules.ShortControlKey(e.ID)
		if bare, ok := byKey[short]; ok && strings.HasPrefix(key, "nist-") && !inFile[short] && unicode.IsLetter(rune(short[0])) {
			like = append(like, bare) // it was imported as AU-2, and comes now as NIST-AU-2
		}
		like = slices.DeleteFunc(like, func(c rules.Control) bool { return !isSameFramework(c, e.Control) })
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
		if strings.ToUpper(was.Title) == e.Title { // one of NIST's spreadsheets has its titles in capitals
			e.Title = was.Title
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
	if report.Changes = tools.FirstLines(report.Changes); len(all)+report.Created > catalog.MaxControls {
		err = tools.Refuse(tools.Invalid, "Nothing was imported: that would make %d controls, and the limit is %d.", len(all)+report.Created, catalog.MaxControls)
	}
	return changed, err
}
