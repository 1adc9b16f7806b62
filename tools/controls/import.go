package controls

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/controls/catalog"
)

// ImportRequest is the arguments of import_controls.
type ImportRequest struct {
	tools.ImportRequest
	Framework string `json:"framework,omitempty" jsonschema:"For the controls that name none"`
	Baseline  string `json:"baseline,omitempty" enum:"low,moderate,high,privacy" jsonschema:"Take only this baseline from a spreadsheet of SP 800-53"`

	file    catalog.File
	tooLong []string
}

var importControls = tools.Define(tools.Tool[ImportRequest, tools.ImportReport]{
	Name:        "import_controls",
	Description: "Create and update controls from a file: all of them, or none.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     readFile,
	Run:         importFile,
	Card:        tools.ImportCard,
})

// The greatest lengths of a control's texts, in characters.
const (
	maxID          = 60
	maxTitle       = 1000
	maxDescription = 10000
	maxMappings    = 5000
)

// readFile reads the file, and makes the checks that need no data.
func readFile(_ tools.Settings, in *ImportRequest) error {
	file, err := catalog.Read(in.Path, catalog.Options{
		Encoding:  in.Encoding,
		Sheet:     in.Sheet,
		Map:       in.Map,
		Framework: in.Framework,
		Baseline:  in.Baseline,
	})
	if err != nil {
		return tools.BadArgument("path", "Nothing was imported: %v", err)
	}

	var tooLong tools.ShortList
	for i := range file.Entries {
		shortenTexts(&file.Entries[i], &tooLong)
		shortenMappings(&file.Entries[i], &tooLong)
	}
	if file.Withdrawn > 0 {
		file.Skipped = slices.Insert(file.Skipped, 0, fmt.Sprintf("withdrawn controls: %d", file.Withdrawn))
	}
	if problems := findProblems(file); len(problems) > 0 {
		return refuseImport(problems)
	}

	in.file = file
	in.tooLong = tooLong.Lines()
	return nil
}

func importFile(c *tools.Context, in ImportRequest) (tools.ImportReport, error) {
	all, err := c.Controls()
	if err != nil {
		return tools.ImportReport{}, err
	}
	changed, report, err := merge(all, in.file.Entries)
	if err != nil {
		return tools.ImportReport{}, err
	}
	if total := len(all) + report.Created; total > catalog.MaxControls {
		const format = "Nothing was imported: that would make %d controls, and the limit is %d."
		return tools.ImportReport{}, tools.Refuse(tools.Invalid, format, total, catalog.MaxControls)
	}

	if !in.DryRun {
		if err := c.SaveControls(changed...); err != nil {
			return tools.ImportReport{}, err
		}
	}

	report.DryRun = in.DryRun
	report.UnusedColumns = tools.FirstLines(in.file.Unused)
	report.Unclear = tools.FirstLines(in.file.Unclear)
	report.Skipped = tools.FirstLines(in.file.Skipped)
	report.TooLong = in.tooLong
	c.Note(report.String())
	return report, nil
}

func refuseImport(problems []string) error {
	return tools.Refuse(tools.Invalid, "Nothing was imported, because of these:").With(tools.FirstLines(problems)...)
}

// shortenTexts cuts the texts that are too long, so that they do not stop the whole import. It notes each cut.
func shortenTexts(e *catalog.Entry, notes *tools.ShortList) {
	shorten := func(name string, text *string, limit int) {
		length := utf8.RuneCountInString(*text)
		if length <= limit {
			return
		}
		*text = tools.Shorten(*text, limit)
		notes.Add(fmt.Sprintf("%s: the %s has %d characters, so it is cut to %d", e.Place, name, length, limit))
	}
	shorten("framework", &e.Framework, tools.MaxLine)
	shorten("owner", &e.Owner, tools.MaxLine)
	shorten("title", &e.Title, maxTitle)
	shorten("description", &e.Description, maxDescription)
}

// shortenMappings keeps as many mappings as fit in maxMappings, with a space between them.
func shortenMappings(e *catalog.Entry, notes *tools.ShortList) {
	length := -1 // the first has no space before it
	for i, id := range e.Mappings {
		length += 1 + utf8.RuneCountInString(id)
		if length > maxMappings {
			notes.Add(fmt.Sprintf("%s: only the first %d of its %d mappings fit", e.Place, i, len(e.Mappings)))
			e.Mappings = slices.Clone(e.Mappings[:i])
			return
		}
	}
}

// findProblems adds bad texts and repeated ids to the problems that the file's reader has found.
func findProblems(file catalog.File) []string {
	problems := file.Problems
	places := map[string]string{} // by the control's key
	for _, e := range file.Entries {
		key := rules.ControlKey(e.ID)
		earlier := places[key]
		places[key] = e.Place

		if err := checkTexts(e.Control); err != nil {
			problems = append(problems, e.Place+": "+err.Error())
		} else if earlier != "" {
			const format = "%s: %s is also in %s; ids must differ across frameworks too, as CIS-8.2 and PCI-8.2 do"
			problems = append(problems, fmt.Sprintf(format, e.Place, e.ID, earlier))
		}
	}
	return problems
}

// checkTexts reports every text of a control that is not allowed, and not only the first.
func checkTexts(c rules.Control) error {
	texts := []struct {
		name, text string
		limit      int
	}{
		{"the id", c.ID, maxID},
		{"the framework", c.Framework, tools.MaxLine},
		{"the owner", c.Owner, tools.MaxLine},
		{"the title", c.Title, maxTitle},
		{"the description", c.Description, maxDescription},
		{"the mappings", strings.Join(c.Mappings, " "), maxMappings},
	}
	var problems []error
	for _, t := range texts {
		if err := tools.CheckText(t.name, t.text, t.limit); err != nil {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}
