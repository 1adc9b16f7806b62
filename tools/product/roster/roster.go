// Package roster turns a spreadsheet of products into typed rows, and typed
// rows into CSV that reads back unchanged.
//
// The caller decides whether an id, name, URL or channel is valid, and whether
// two rows are the same product.
package roster

import (
	"errors"
	"fmt"
	"strconv"

	"prodsec/rules"
	"prodsec/tools/sheet"
)

// Options say how to read a file. See [sheet.Options] for the first three.
type Options struct {
	Encoding, Sheet string
	Map             map[string]string // column header to field; "-" ignores the column
	Questions       []rules.Question
	KeepCells       bool // for [File.Source]
}

// A Row is one product. What the file leaves unknown is the zero value.
type Row struct {
	Line int // the row's number in a spreadsheet

	ID, Name, Version, Type, Environment string
	Channel, RepositoryURL, TestURL      string

	Owners  []rules.Person
	Answers rules.Answers // may be shared with other rows, so it must not be changed
	Labels  rules.Labels
}

// A Problem is something to tell the user about a row.
type Problem struct {
	Line  int
	Cause string
}

// A File is what a spreadsheet says about products.
type File struct {
	Rows        []Row
	Unused      []string    // headers of the columns that were not used
	Unclear     []Problem   // the first of the cells that are taken as unknown, such as answers in prose
	MoreUnclear int         // how many more there are
	Skipped     []Problem   // totals, headings and notes, which are not products
	Problems    []Problem   // rows that cannot be taken, and are not in Rows
	Candidates  []Candidate // unused columns that could be labels
	Source      *Source     // set with [Options.KeepCells]
}

// These limit the memory that a file takes.
const (
	maxAnswers       = 2_500_000
	maxUnclear       = 1000
	maxSharedAnswers = 10_000
)

// Read reads a CSV or XLSX file. An error is about the file as a whole, and can
// be shown to the user.
func Read(path string, opt Options) (File, error) {
	var questions []string
	for _, q := range opt.Questions {
		questions = append(questions, q.Field)
	}

	table, err := sheet.Read(path, sheet.Options{
		Fields:   append(fields(questions), sheet.Field{Name: fieldCause}),
		Map:      opt.Map,
		Prefix:   labelPrefix,
		Encoding: opt.Encoding,
		Sheet:    opt.Sheet,
	})
	if err != nil {
		return File{}, err
	}

	l := newLayout(table, questions)
	l.labelColumns, err = findLabelColumns(table)
	if err != nil {
		return File{}, err
	}
	f := File{Unused: table.Unused, Candidates: l.findCandidates(), Rows: make([]Row, 0, len(table.Rows))}
	if opt.KeepCells {
		f.Source = newSource(table)
	}
	answers := 0
	shared := sharedAnswers{}
	for i, r := range table.Rows {
		table.Rows[i].Cells = nil // a large table and its products need not both be in memory

		if reason := l.skipReason(r); reason != "" {
			first := sheet.Clean(r.Filled()[0])
			f.Skipped = append(f.Skipped, Problem{r.Line, fmt.Sprintf("%.60q is %s", first, reason)})
			continue
		}

		row, err := l.product(r)
		if err != nil {
			f.Problems = append(f.Problems, Problem{r.Line, fmt.Sprintf("%.400s", err.Error())})
			continue
		}

		known, unclear := l.answers(r, opt.Questions)
		row.Answers = shared.share(known, questions)
		f.Rows = append(f.Rows, row)
		f.addUnclear(unclear)
		f.addUnclear(l.unsavedCells(r))

		answers += len(known) + len(row.Labels)
		if answers > maxAnswers {
			return File{}, errors.New("the table has over 2.5 million answers; split it")
		}
	}
	return f, nil
}

// sharedAnswers lets rows with the same answers share one map. One each would nearly double their memory.
type sharedAnswers map[string]rules.Answers

func (s sharedAnswers) share(answers rules.Answers, questions []string) rules.Answers {
	var key []byte
	for _, field := range questions {
		key = strconv.AppendQuote(key, string(answers[field]))
	}
	if earlier, ok := s[string(key)]; ok {
		return earlier
	}
	if len(s) < maxSharedAnswers {
		s[string(key)] = answers
	}
	return answers
}

func (f *File) addUnclear(cells []Problem) {
	kept := min(len(cells), maxUnclear-len(f.Unclear))
	f.Unclear = append(f.Unclear, cells[:kept]...)
	f.MoreUnclear += len(cells) - kept
}
