package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSettingsThatAreTooLargeAreRefused(t *testing.T) {
	for _, tt := range []struct{ file, text, want string }{
		{SettingsFile, strings.Repeat("#\n", 1<<20), "over the limit of 1 MB"},
		{".env", strings.Repeat("#\n", 1<<20), "over the limit of 1 MB"},
		{".env", "A=xx\n" + strings.Repeat("A=$A${A}$A\n", 15), "with each $NAME written out"},
		{".env", "A=xx\n" + strings.Repeat("B=$A:$A\n", 100), ""},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, tt.file), []byte(tt.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(dir, func(string) string { return "" })
		asExpected := err == nil
		if tt.want != "" {
			asExpected = err != nil && strings.Contains(err.Error(), tt.want)
		}
		if !asExpected {
			t.Errorf("%s %.20q: got %v, want %q", tt.file, tt.text, err, tt.want)
		}
	}
}
