package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/strictyaml"
)

// withDotEnv returns a lookup that falls back on dir's .env file. The file's
// variables are not exported, so no child process inherits a token.
func withDotEnv(dir string, getenv func(string) string) (func(string) string, error) {
	path := filepath.Join(dir, ".env")
	text, err := readOptionalSettings(path)
	if err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}

	if expandedSize(string(text)) > strictyaml.MaxSize {
		return nil, fmt.Errorf("%s: the file is over the limit of 1 MB, with each $NAME written out", path)
	}
	fromFile, err := godotenv.UnmarshalBytes(text)
	if err != nil {
		// The library's message quotes the file, tokens and all.
		return nil, fmt.Errorf("%s: every line must be NAME=value or a # comment, with its quotes closed", path)
	}

	return func(name string) string { return strings.TrimSpace(cmp.Or(getenv(name), fromFile[name])) }, nil
}

// assignmentOrUse matches NAME= at the start of a line, or else $NAME.
var assignmentOrUse = lazyregexp.New(`(?m)^\s*(?:export\s+)?([\w.]+)\s*[=:]|\$\(?\{?([A-Z0-9_]+)`)

// expandedSize estimates the file's size with every $NAME expanded, since variables that use each other
// grow exponentially. It stops counting once it is over the limit.
func expandedSize(text string) int {
	var (
		name       string // the variable that is being assigned
		valueStart int    // where its value starts in text
		expansions int    // what the variables in its value have added so far
	)
	sizes := map[string]int{}
	total := len(text)
	for _, match := range assignmentOrUse.FindAllStringSubmatchIndex(text, -1) {
		if isAssignment := match[2] >= 0; isAssignment {
			sizes[name] = expansions + match[0] - valueStart
			name = text[match[2]:match[3]]
			valueStart = match[1]
			expansions = 0
			continue
		}

		used := sizes[text[match[4]:match[5]]]
		expansions += used
		total += used
		if total > strictyaml.MaxSize {
			break
		}
	}
	return total
}
