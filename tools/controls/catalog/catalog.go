// Package catalog reads a list of controls from a spreadsheet, from JSON or from an OSCAL catalog.
//
// What a file does not say of a control is left empty. Errors are fit to show to the user.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools/sheet"
)

// Options say how to read a file. See [sheet.Options] for all but the last.
type Options struct {
	Encoding, Sheet string
	Map             map[string]string
	// Framework is for the controls that name none.
	Framework string
}

// An Entry is a control, and where in the file it is.
type Entry struct {
	rules.Control
	Place string
}

// A File is what was read.
type File struct {
	Entries []Entry
	// Unused are the columns or keys that were not, and Skipped the rows that are only a heading.
	Unused, Skipped []string
	// Unclear are the entries that are said not to apply. Nothing here can excuse a control, so they are taken as not assessed.
	Unclear []string
	// Problems are the entries that cannot be taken.
	Problems []string
}

var fields = []sheet.Field{
	{Name: "id", Key: true, Aliases: []string{"control id", "control identifier", "control number", "control no", "control ref", "identifier", "ref", "reference", "safeguard", "safeguard id", "cis safeguard"}},
	{Name: "framework", Aliases: []string{"standard", "catalog", "catalogue", "framework name"}},
	{Name: "title", Aliases: []string{"name", "control name", "control title", "control or control enhancement name"}},
	{Name: "description", Aliases: []string{"control description", "control text", "text", "statement", "requirement"}},
	{Name: "status", Aliases: []string{"implementation status", "control status", "implementation", "state"}},
	{Name: "owner", Aliases: []string{"control owner", "responsible", "team"}},
	{Name: "mappings", Aliases: []string{"mapping", "maps to", "mapped to", "mapped controls", "cross references", "crosswalk"}},
}

// Read tells the file's form by its content.
func Read(path string, opt Options) (File, error) {
	data, err := sheet.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	var f File
	if text, notText := sheet.Decode(data, opt.Encoding); notText == nil && opensJSON.MatchString(text) {
		err = f.readJSON([]byte(text))
	} else {
		err = f.readTable(data, opt)
	}
	if err == nil && len(f.Entries)+len(f.Problems) == 0 {
		err = errors.New("the file lists no control")
	}
	for i := range f.Entries {
		f.Entries[i].Framework = cmp.Or(f.Entries[i].Framework, opt.Framework)
	}
	return f, err
}

var opensJSON = regexp.MustCompile(`^\s*(\{|//|/\*|` + "```" + `|\[\s*[{\]"])`)

func (f *File) readTable(data []byte, opt Options) error {
	t, err := sheet.Parse(data, sheet.Options{Fields: fields, Map: opt.Map, Encoding: opt.Encoding, Sheet: opt.Sheet})
	f.Unused = t.Unused
	for _, r := range t.Rows {
		switch place := fmt.Sprint("row ", r.Line); {
		case r.Banner, len(r.Filled()) == 1 && len(t.Columns) > 1 && !strings.ContainsAny(t.Cell(r, "id"), "0123456789"):
			f.Skipped = append(f.Skipped, fmt.Sprintf("%s: %.60q", place, r.Filled()[0]))
		case r.Overflow:
			f.Problems = append(f.Problems, place+": it has more cells than the header; put quotes around a cell that has a comma")
		default:
			f.add(place, func(field string) string { return t.Cell(r, field) })
		}
	}
	return err
}

var (
	separator = regexp.MustCompile(`[,;|\n]`)
	blanks    = []string{"", "-", "–", "—", "?", "n/a", "na", "tbd", "tbc", "none", "unknown"}
)

func (f *File) add(place string, cell func(field string) string) {
	isBlank := func(text string) bool { return slices.Contains(blanks, strings.ToLower(text)) }
	value := func(field string) string {
		if text := sheet.Clean(cell(field)); !isBlank(text) {
			return text
		}
		return ""
	}
	c := rules.Control{ID: value("id"), Framework: value("framework"), Title: value("title"), Description: value("description"), Owner: value("owner")}
	for _, id := range separator.Split(cell("mappings"), -1) {
		if id = sheet.Clean(id); !isBlank(id) {
			c.Mappings = append(c.Mappings, id)
		}
	}
	status := cell("status")
	if c.Status = statuses[sheet.Fold(status)]; slices.Contains([]string{"na", "notapplicable"}, sheet.Fold(status)) {
		c.Status, f.Unclear = rules.NotAssessed, append(f.Unclear, fmt.Sprintf("%s: %s is %q, so it is taken as not assessed", place, c.ID, status))
	}
	switch {
	case rules.ControlKey(c.ID) == "":
		f.Problems = append(f.Problems, place+": it has no id")
	case decimalComma.MatchString(c.ID):
		f.Problems = append(f.Problems, fmt.Sprintf("%s: the id %q looks like a number with a decimal comma; write it with a dot, in a column formatted as text", place, c.ID))
	case c.Status == "" && value("status") != "":
		f.Problems = append(f.Problems, fmt.Sprintf("%s: the status %.60q is none of implemented, partial, not implemented and not assessed", place, status))
	default:
		f.Entries = append(f.Entries, Entry{c, place})
	}
}

var decimalComma = regexp.MustCompile(`^\d+,\d+$`)

// statuses are keyed by [sheet.Fold]. Whatever could be read two ways is left out.
var statuses = func() map[string]rules.ControlStatus {
	all := map[string]rules.ControlStatus{}
	for status, words := range map[rules.ControlStatus]string{
		rules.Implemented:    "implemented fullyimplemented inplace yes true complete completed done met",
		rules.Partial:        "partial partially partiallyimplemented partlyimplemented partiallymet inprogress",
		rules.NotImplemented: "notimplemented unimplemented notinplace no none false missing notmet notstarted planned gap",
		rules.NotAssessed:    "notassessed notyetassessed unassessed unknown",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = status
		}
	}
	return all
}()
