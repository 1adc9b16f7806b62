// Package catalog reads a list of controls from a spreadsheet, from JSON or YAML, or from an OSCAL catalog.
//
// A field that the file does not give is left empty. Errors can be shown to the user.
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// Options say how to read a file. See [sheet.Options] for the first three.
type Options struct {
	Encoding, Sheet string
	Map             map[string]string
	// Framework is for the controls that name none.
	Framework string
	// Baseline, such as moderate, keeps only the controls that a spreadsheet marks as part of it.
	Baseline string
}

// An Entry is a control, and where in the file it is.
type Entry struct {
	rules.Control
	Place string
}

// A File is what was read.
type File struct {
	Entries []Entry
	// Unused are the columns or keys that were not used.
	Unused []string
	// Skipped are the rows that are only a heading.
	Skipped []string
	// Unclear are the entries that have a formula with no value, or that the file calls not applicable.
	// An import cannot excuse a control, so those count as not assessed.
	Unclear []string
	// Problems are the entries that cannot be taken.
	Problems []string
	// Withdrawn counts the controls that were left out because their publisher has withdrawn them.
	Withdrawn int

	size int // of the entries' text
}

// MaxControls keeps the inventory small enough for every call to load it.
const MaxControls = 10_000

// These keep a small file from taking gigabytes. The whole of SP 800-53 is well within each.
const (
	maxDocument = 25_000_000 // bytes of JSON, YAML or XML
	maxValues   = 600_000
	maxCell     = 1 << 20
	maxText     = 16_000_000
)

var (
	errNoControls    = errors.New("the file lists no control")
	errTooManyValues = errors.New("the file has over 600,000 values, which is far more than a catalog has; split it")
	errTooMuchText   = errors.New("the controls have over 16 MB of text; split the file")
	errProfile       = errors.New("it is an OSCAL profile, which only points to controls")
)

// Read reads a file of controls. It detects the format from the content.
func Read(path string, opt Options) (File, error) {
	data, err := sheet.ReadFile(path)
	if err != nil {
		return File{}, err
	}

	var f File
	err = f.read(data, filepath.Ext(path), opt)
	if errors.Is(err, errProfile) {
		return File{}, fmt.Errorf("%w; %s", err, profileAdvice(filepath.Base(path)))
	}
	if err != nil {
		return File{}, err
	}
	if len(f.Entries)+len(f.Problems) == 0 {
		return File{}, errNoControls
	}

	for i := range f.Entries {
		f.Entries[i].Framework = cmp.Or(f.Entries[i].Framework, opt.Framework)
	}
	return f, nil
}

// profileAdvice says which file to import instead of an OSCAL profile.
func profileAdvice(profile string) string {
	resolved := "a file whose name ends in -resolved-profile_catalog.json"
	if name, extension, isNIST := strings.Cut(profile, "-baseline_profile."); isNIST {
		resolved = name + "-baseline-resolved-profile_catalog." + extension
	}
	return "import its resolved catalog, which NIST publishes beside each baseline as " + resolved +
		", and which oscal-cli makes of any profile"
}

// These match the start of a file in each format.
var (
	jsonStart = lazyregexp.New(`^\s*(\{|//|/\*|` + "```" + `|\[\s*[{\[\]"])`)
	xmlStart  = lazyregexp.New(`^\s*<[?!\pL]`)
	yamlStart = lazyregexp.New(`^(\s*#.*\n)*\s*(%YAML|---\s|- +\w+: )|` +
		`(?m:^["']?(catalog|profile|controls)["']?: *($|[\[{&*#]))`)
)

func (f *File) read(data, extension string, opt Options) error {
	if sheet.IsWorkbook(data) {
		return f.readTable(data, opt)
	}

	head := sheet.Head(data, opt.Encoding)
	var read func(text string) error
	switch {
	case xmlStart.MatchString(head):
		read = f.readXML
	case extension == ".yaml" || extension == ".yml" || yamlStart.MatchString(head):
		read = f.readYAML
	case jsonStart.MatchString(head):
		read = func(text string) error { return f.readJSON([]byte(text)) }
	default:
		return f.readTable(data, opt)
	}

	if opt.Baseline != "" {
		return errNoBaselines
	}
	if len(data) > maxDocument {
		return errors.New("the file is over 25 MB, which is the limit for JSON, YAML and XML; split it")
	}

	text, err := sheet.Decode(data, opt.Encoding)
	if err != nil {
		return err
	}
	return read(text)
}

func (f *File) addEntry(c rules.Control, place string) {
	f.size += len(c.ID) + len(c.Title) + len(c.Description) + len(c.Owner) + len(c.Framework)
	f.size += len(strings.Join(c.Mappings, ", "))
	f.Entries = append(f.Entries, Entry{Control: c, Place: place})
}

func (f *File) addProblem(place, format string, args ...any) {
	f.Problems = append(f.Problems, place+": "+fmt.Sprintf(format, args...))
}

func (f *File) addUnclear(place, format string, args ...any) {
	f.Unclear = append(f.Unclear, place+": "+fmt.Sprintf(format, args...))
}

func (f *File) checkSize() error {
	if len(f.Entries)+len(f.Problems) > MaxControls {
		return fmt.Errorf("the file lists over %d controls, which is the limit", MaxControls)
	}
	if f.size > maxText {
		return errTooMuchText
	}
	return nil
}
