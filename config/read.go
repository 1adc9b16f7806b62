package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"prodsec/rules/strictyaml"
)

// readLimited reads a file, and stops one byte after [strictyaml.MaxSize].
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it is only read
	return io.ReadAll(io.LimitReader(file, strictyaml.MaxSize+1))
}

// readSettings refuses a file that is too large to be settings, without reading all of it.
func readSettings(path string) ([]byte, error) {
	text, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	if len(text) > strictyaml.MaxSize {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MB", path, strictyaml.MaxSize>>20)
	}
	return text, nil
}

// readOptionalSettings is like readSettings, but treats a missing file as an empty one.
func readOptionalSettings(path string) ([]byte, error) {
	text, err := readSettings(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}
