package product

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// writeBadRows writes the rows that were not taken to a new file, and returns its path.
// If it cannot, it refuses, so that no row is left out without a record.
func writeBadRows(in importFile, problems []roster.Problem) (string, error) {
	file, err := createBadRowsFile(in.ImportRequest)
	if err != nil {
		return "", cannotWriteBadRows(err)
	}
	writeErr := in.file.Source.WriteBadRows(file, problems)
	closeErr := file.Close()
	if err := errors.Join(writeErr, closeErr); err != nil {
		_ = os.Remove(file.Name()) // the write's error is the one to report
		return "", cannotWriteBadRows(err)
	}
	return file.Name(), nil
}

func cannotWriteBadRows(err error) error {
	const format = "Nothing was imported, because the bad rows could not be written out: %v. " +
		"Name a new file for them with --bad-rows-to."
	return tools.BadArgument("bad_rows_to", format, err)
}

// skippedSuffix ends the name of a file of bad rows.
var skippedSuffix = lazyregexp.New(`-skipped(-\d+)?$`)

// createBadRowsFile creates the file that was asked for, or else the first of products-skipped.csv,
// products-skipped-2.csv and so on that does not exist.
func createBadRowsFile(in ImportRequest) (*os.File, error) {
	if in.BadRowsTo != "" {
		return createNew(in.BadRowsTo)
	}
	stem := strings.TrimSuffix(in.Path, filepath.Ext(in.Path))
	stem = skippedSuffix.ReplaceAllString(stem, "") + "-skipped"
	path := stem + ".csv"
	for n := 2; ; n++ {
		file, err := createNew(path)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		path = fmt.Sprintf("%s-%d.csv", stem, n)
	}
}

// createNew fails if the path exists, also as a link. Only its owner can read the file, which may have test URLs.
func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
