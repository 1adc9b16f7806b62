package controls

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools"
	"prodsec/tools/controls/catalog"
)

// merge returns the controls to save, and counts them in a report.
// An entry that gives no status keeps the status that its control has.
func merge(all inventory, entries []catalog.Entry) ([]rules.Control, tools.ImportReport, error) {
	var (
		changed []rules.Control
		report  tools.ImportReport
		clashes []string
	)
	m := newMatcher(all, entries)
	for _, e := range entries {
		control, exists, err := m.match(e.Control)
		if err != nil {
			clashes = append(clashes, e.Place+": "+err.Error())
			continue
		}
		if !exists {
			control = rules.Control{ID: e.ID, Status: rules.NotAssessed}
		}
		if strings.ToUpper(control.Title) == e.Title { // one of NIST's spreadsheets has its titles in capitals
			e.Title = control.Title
		}

		change := apply(control, e.Control)
		switch {
		case !exists:
			report.Created++
			changed = append(changed, change.Control)
		case len(change.Done) > 0:
			report.Updated++
			report.Changes = append(report.Changes, control.ID+": "+strings.Join(change.Done, "; "))
			changed = append(changed, change.Control)
		default:
			report.Unchanged++
		}
	}
	if len(clashes) > 0 {
		return nil, tools.ImportReport{}, refuseImport(clashes)
	}
	report.Changes = tools.FirstLines(report.Changes)
	return changed, report, nil
}

// A matcher finds the stored control that an entry of a file stands for.
type matcher struct {
	byKey map[string]rules.Control
	// byShortKey has the controls by their ids without the framework.
	byShortKey map[string][]rules.Control
	// inFile has the keys of the file's entries.
	inFile map[string]bool
}

func newMatcher(all inventory, entries []catalog.Entry) matcher {
	m := matcher{
		byKey:      map[string]rules.Control{},
		byShortKey: map[string][]rules.Control{},
		inFile:     map[string]bool{},
	}
	for _, c := range all {
		m.byKey[rules.ControlKey(c.ID)] = c.Control
		short := rules.ShortControlKey(c.ID)
		m.byShortKey[short] = append(m.byShortKey[short], c.Control)
	}
	for _, e := range entries {
		m.inFile[rules.ControlKey(e.ID)] = true
	}
	return m
}

// match returns the stored control for an entry, if there is one. It fails if it could mix up two controls.
func (m matcher) match(entry rules.Control) (stored rules.Control, exists bool, err error) {
	key := rules.ControlKey(entry.ID)
	if same, ok := m.byKey[key]; ok {
		if !isSameFramework(same, entry) {
			const format = "%s is already a control of %s; put the framework before the id, as in PCI-8.2"
			return rules.Control{}, false, fmt.Errorf(format, entry.ID, same.Framework)
		}
		return same, true, nil
	}

	candidates := m.candidates(entry, key)
	if len(candidates) == 0 {
		return rules.Control{}, false, nil
	}
	// A number such as 8.2 could be of any framework.
	frameworkIsClear := entry.Framework != "" || startsWithLetter(key)
	if len(candidates) > 1 || !frameworkIsClear {
		const format = "%s may or may not be %s; give its framework, with --framework or in a column"
		return rules.Control{}, false, fmt.Errorf(format, entry.ID, candidates[0].ID)
	}
	return candidates[0], true, nil
}

// candidates returns the controls whose ids differ from the entry's only in naming the framework or not.
func (m matcher) candidates(entry rules.Control, key string) []rules.Control {
	found := slices.Clone(m.byShortKey[key])

	// A control may have been imported as AU-2, and come now as NIST-AU-2.
	short := rules.ShortControlKey(entry.ID)
	bare, isStoredBare := m.byKey[short]
	isNIST := strings.HasPrefix(key, "nist-")
	if isStoredBare && isNIST && !m.inFile[short] && startsWithLetter(short) {
		found = append(found, bare)
	}
	return slices.DeleteFunc(found, func(c rules.Control) bool { return !isSameFramework(c, entry) })
}

func startsWithLetter(key string) bool { return unicode.IsLetter(rune(key[0])) }

var firstWord = lazyregexp.New(`\pL+`)

// isSameFramework compares the first words, because people write an edition in many ways.
// A control that names no framework fits any.
func isSameFramework(a, b rules.Control) bool {
	if a.Framework == "" || b.Framework == "" {
		return true
	}
	if catalog.FrameworkOf(a.Framework) == catalog.FrameworkOf(b.Framework) {
		return true
	}
	return strings.EqualFold(firstWord.FindString(a.Framework), firstWord.FindString(b.Framework))
}
