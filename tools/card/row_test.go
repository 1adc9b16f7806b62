package card

import (
	"strings"
	"testing"
)

func TestRow(t *testing.T) {
	long := strings.Repeat("x", 100)
	for _, test := range []struct {
		title string
		items []string
		want  string
	}{
		{"Hub", []string{"DAST: blocked (it is down)"}, "Hub  DAST: blocked (it is down)  Bob · 2 days"},
		{"Hub", nil, "Hub  Bob · 2 days"},
		{
			"Hub",
			[]string{"DAST: blocked (the staging site is down)", "SCA: stalled, with no update"},
			"Hub  DAST: blocked; SCA: stalled  Bob · 2 days",
		},
		{"Hub", []string{"SBOM", long, "DAST"}, "Hub  SBOM +2 more  Bob · 2 days"},
		{long, []string{long}, long[:35] + "…  " + long[:31] + "…  Bob · 2 days"},
	} {
		got := Row(None, test.title, test.items, "Bob", "", "2 days").Text.String()
		if got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
