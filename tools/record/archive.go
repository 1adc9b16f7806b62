package record

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
)

// An archive holds the contents of a bundle's files, by path.
type archive map[string][]byte

func (a archive) addJSON(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	a[path] = content
	return nil
}

func (a archive) addPolicy(digest string, p *rules.Policy) {
	for _, source := range p.Sources {
		name := strings.TrimSuffix(portableName(source.Name), ".yaml") + ".yaml"
		path := "policies/" + digest + "/" + name
		for a[path] != nil && string(a[path]) != source.Text { // two files can have the same portable name
			path += ".yaml"
		}
		a[path] = []byte(source.Text)
	}
}

// zip packs the files in the order of their paths.
func (a archive) zip(modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, path := range slices.Sorted(maps.Keys(a)) {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: modified})
		if err != nil {
			return nil, fmt.Errorf("zip %s: %w", path, err)
		}
		if _, err := entry.Write(a[path]); err != nil {
			return nil, fmt.Errorf("zip %s: %w", path, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("close zip: %w", err)
	}
	return out.Bytes(), nil
}

// evidencePath returns the path of the evidence's file in a bundle, or "" if it has no file.
func evidencePath(e rules.Evidence) string {
	if e.File.ID == "" {
		return ""
	}
	return "files/" + e.ID + "-" + portableName(e.File.Name)
}

var unportable = lazyregexp.New(`[^\pL\pN._-]+`)

// portableName makes a name that any system can unpack, and that stays in its folder.
func portableName(name string) string {
	const maxLength = 60
	runes := []rune(unportable.ReplaceAllString(name, "_"))
	end := runes[max(0, len(runes)-maxLength):] // the end has the extension
	return strings.Trim(string(end), ".")
}
