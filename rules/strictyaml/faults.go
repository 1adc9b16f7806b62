package strictyaml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxFaults is as many as anyone will read.
const maxFaults = 100

// A Fault is one thing that is wrong. A Line of zero means the file as a whole.
type Fault struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (f Fault) String() string {
	if f.Line == 0 {
		return f.File + ": " + f.Text
	}
	return fmt.Sprintf("%s, line %d: %s", f.File, f.Line, f.Text)
}

// A List is an error made of faults. Its message has one on each line.
type List []Fault

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, fault := range l {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

// Faults collects what is wrong with some files.
type Faults struct {
	// File is the one that is being read.
	File string

	list   List
	size   int // of the files so far, in bytes
	values int // decoded so far
	depth  int // of the value that is being decoded
}

// Addf records a fault in the file that is being read.
func (f *Faults) Addf(line int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	fault := Fault{File: f.File, Line: line, Text: fmt.Sprintf("%.1000s", text)}
	if !f.Full() && !slices.Contains(f.list, fault) {
		f.list = append(f.list, fault)
	}
}

// Full reports whether further faults are dropped. A caller can then skip the work of wording them.
func (f *Faults) Full() bool { return len(f.list) >= maxFaults }

// Err returns a [List] of every fault so far, sorted by file and line, or nil if there is none.
func (f *Faults) Err() error {
	if len(f.list) == 0 {
		return nil
	}
	sorted := slices.Clone(f.list)
	slices.SortStableFunc(sorted, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return sorted
}
