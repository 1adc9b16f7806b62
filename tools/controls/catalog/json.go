package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/tools/sheet"
)

// A cell is a JSON value as a spreadsheet would hold it. Lists, and the values of an object, are joined with commas.
type cell string

func (c *cell) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // so that 8.10 is not 8.1
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err
	}

	*c = cell(strings.Join(flatten(nil, value), ", "))
	return nil
}

// flatten appends each scalar in value to texts.
func flatten(texts []string, value any) []string {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			texts = flatten(texts, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = flatten(texts, value[key])
		}
	default:
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}

var errNotCatalog = errors.New(
	`the file must be an OSCAL catalog, or a list of controls such as [{"id": "CIS-8.2", "title": "…"}]`)

// A jsonFile is the top level of a file. A bare list is decoded into Controls.
type jsonFile struct {
	Catalog  *oscalCatalog     `json:"catalog"`
	Profile  json.RawMessage   `json:"profile"`
	Controls []map[string]cell `json:"controls"`
}

func (f *File) readJSON(text []byte) error {
	if countJSONValues(text) > maxValues {
		return errTooManyValues
	}

	var file jsonFile
	var target any = &file
	if bytes.TrimSpace(text)[0] == '[' {
		target = &file.Controls
	}
	err := json.Unmarshal(text, target)
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntaxErr.Offset], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}

	switch {
	case file.Profile != nil: // more useful than an error about the type of another value
		return errProfile
	case err != nil:
		return errNotCatalog
	case file.Catalog != nil:
		return f.readOSCAL(*file.Catalog)
	case file.Controls != nil:
		return f.addObjects(file.Controls)
	}
	return errNotCatalog
}

// countJSONValues counts the characters that can start a value, before the decoder allocates for each.
func countJSONValues(text []byte) int {
	count := 0
	for _, mark := range []string{",", "{", "["} {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

func (f *File) addObjects(objects []map[string]cell) error {
	unused := map[string]bool{}
	for n, object := range objects {
		f.addObject(fmt.Sprint("entry ", n+1), object, unused)
		if err := f.checkSize(); err != nil {
			return err
		}
	}
	f.Unused = slices.Sorted(maps.Keys(unused))
	return nil
}

// fieldOf gives the field for a key, by [sheet.Fold].
var fieldOf = func() map[string]string {
	all := map[string]string{}
	for _, field := range fields {
		for _, key := range slices.Concat([]string{field.Name}, field.Aliases, field.Fallbacks) {
			all[sheet.Fold(key)] = field.Name
		}
	}
	return all
}()

// addObject matches keys to fields in the same way as a spreadsheet's headers. It adds the other keys to unused.
func (f *File) addObject(place string, object map[string]cell, unused map[string]bool) {
	keys := map[string]string{} // by field
	for _, key := range slices.Sorted(maps.Keys(object)) {
		field := fieldOf[sheet.Fold(key)]
		switch {
		case field == "":
			unused[fmt.Sprintf("%.200s", key)] = true
		case keys[field] != "":
			f.addProblem(place, "%.60q and %.60q both give its %s; remove one", keys[field], key, field)
		default:
			keys[field] = key
		}
	}

	c, ok := f.parseControl(place, func(field string) string {
		if key, given := keys[field]; given {
			return string(object[key])
		}
		return ""
	})
	if ok {
		f.addEntry(c, place)
	}
}
