package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// withDotEnv returns a lookup that falls back on dir's .env file. The file's
// variables are not exported, so no child process inherits a token.
func withDotEnv(dir string, getenv func(string) string) (func(string) string, error) {
	path := filepath.Join(dir, ".env")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	fromFile, err := godotenv.UnmarshalBytes(text)
	if err != nil {
		// The library's message quotes the file, tokens and all.
		return nil, fmt.Errorf("%s: every line must be NAME=value or a # comment, with its quotes closed", path)
	}
	return func(name string) string { return strings.TrimSpace(cmp.Or(getenv(name), fromFile[name])) }, nil
}
