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

func (c *cell) UnmarshalJSON(data []byte) (err error) {
	var parts []cell
	switch data[0] {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(c))
	case '[':
		err = json.Unmarshal(data, &parts)
	case '{':
		var named map[string]cell
		err = json.Unmarshal(data, &named)
		for _, key := range slices.Sorted(maps.Keys(named)) {
			parts = append(parts, named[key])
		}
	default:
		parts = []cell{cell(data)} // as it is written, so that 8.10 is not 8.1
	}
	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(", " + string(part))
	}
	*c = cell(strings.TrimPrefix(joined.String(), ", "))
	return err
}

func (f *File) readJSON(text []byte) error {
	var file struct {
		Catalog  *oscalCatalog     `json:"catalog"`
		Profile  json.RawMessage   `json:"profile"`
		Controls []map[string]cell `json:"controls"`
	}
	var into any = &file
	if bytes.TrimSpace(text)[0] == '[' {
		into = &file.Controls
	}
	err := json.Unmarshal(text, into)
	switch syntax, malformed := errors.AsType[*json.SyntaxError](err); {
	case malformed:
		return fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	case file.Profile != nil:
		return errors.New("it is an OSCAL profile, which only points to controls; import its resolved catalog")
	case err != nil || file.Catalog == nil && file.Controls == nil:
		return errors.New(`the JSON must be an OSCAL catalog, or a list of controls such as [{"id": "CIS-8.2", "title": "…"}]`)
	case file.Catalog != nil:
		f.readOSCAL(*file.Catalog)
	}
	for n, object := range file.Controls {
		f.addObject(fmt.Sprint("entry ", n+1), object)
	}
	return nil
}

// addObject takes keys as a spreadsheet's headers are taken.
func (f *File) addObject(place string, object map[string]cell) {
	values, keys := map[string]string{}, map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		isKey := func(name string) bool { return sheet.Fold(name) == sheet.Fold(key) }
		switch i := slices.IndexFunc(fields, func(field sheet.Field) bool { return isKey(field.Name) || slices.ContainsFunc(field.Aliases, isKey) }); {
		case i >= 0 && keys[fields[i].Name] != "":
			f.Problems = append(f.Problems, fmt.Sprintf("%s: %q and %q both give its %s; remove one", place, keys[fields[i].Name], key, fields[i].Name))
		case i >= 0:
			values[fields[i].Name], keys[fields[i].Name] = string(object[key]), key
		case !slices.Contains(f.Unused, key):
			f.Unused = append(f.Unused, key)
		}
	}
	f.add(place, func(field string) string { return values[field] })
}
