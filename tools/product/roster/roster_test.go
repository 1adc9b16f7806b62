package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
)

var questions = []string{"has_web_interface", "has_ai_ml", "has_third_party_components", "handles_payments"}

func read(t *testing.T, text string, mapping map[string]string) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "products.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Read(path, Options{Map: mapping, Questions: yesNoQuestions(questions)})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRead(t *testing.T) {
	const text = "Product inventory\n\n" +
		"ID;Application;Current version;Type;Env;Owner;Owner E-mail;Channel;Repo URL;Test URL;" +
		"Web interface?;AI/ML;3rd party components;Handles payments;Budget\n" +
		"PROD-1;Cloud\u00a0Sync;4.10;SaaS;AWS;Alice Chen;Alice@example.com;#sync;https://r.example;https://t.example;" +
		"Y;FALSE;x;0;12\n" +
		"TBD;'90s Radio;N/A;;;tbd;-;n/a;?;#N/A;;TBD;No, but planned;?;\n"
	got := read(t, text, nil)

	want := File{
		Rows: []Row{
			{
				Line:          4,
				ID:            "PROD-1",
				Name:          "Cloud Sync",
				Version:       "4.10",
				Type:          "SaaS",
				Environment:   "AWS",
				Channel:       "#sync",
				RepositoryURL: "https://r.example",
				TestURL:       "https://t.example",
				Owners:        []rules.Person{{Name: "Alice Chen", Email: "alice@example.com"}},
				Answers: rules.Answers{
					"has_web_interface":          rules.Yes,
					"has_ai_ml":                  rules.No,
					"has_third_party_components": rules.Yes,
					"handles_payments":           rules.No,
				},
			},
			{Line: 5, Name: "'90s Radio"},
		},
		Unused:     []string{"Budget"},
		Candidates: []Candidate{{Header: "Budget", Values: []string{"12"}}},
		Unclear: []Problem{
			{5, `"No, but planned" under "3rd party components" is neither yes nor no, so it is taken as unknown`},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Read (-want +got):\n%s", diff)
	}
}

func TestRowsThatAreNotProducts(t *testing.T) {
	for row, want := range map[string]string{
		"Total Security,1,,":      "product Total Security",
		"Notes":                   "product Notes",
		"App,1,SaaS,":             "product App",
		"Total,,12,":              "skipped",
		"Grand total: 2 products": "skipped",
		"Exported on 2026-01-05":  "skipped",
		"(2 rows)":                "skipped",
		"```":                     "skipped",
		"---,---,---,---":         "skipped",
		",,,a remark":             "skipped",
		"Total,1,SaaS,":           "write 'Total",
		"'Total,1,SaaS,":          "product Total",
		"Product,Owner,Type":      "second header",
		"\nAsk Dana about these":  "note below the table",
		"TBD,1,SaaS,":             "neither a product name nor an id",
		"Acme, Inc,1,SaaS,":       "more cells than the header",
		`B,"4,2",,`:               "decimal comma",
	} {
		f := read(t, "Name,Version,Type,Notes\nA,1,SaaS,\n"+row+"\n", nil)
		var got []string
		for _, r := range f.Rows[1:] {
			got = append(got, "product "+r.Name)
		}
		for range f.Skipped {
			got = append(got, "skipped")
		}
		for _, p := range f.Problems {
			got = append(got, p.Cause)
		}
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("row %q: got %q, want %q", row, got, want)
		}
	}
}

func TestOwners(t *testing.T) {
	const both = "[a@x.io b@x.io]"
	tests := []struct{ owner, email, want string }{
		{"a@x.io, b@x.io", "", both},
		{"a@x.io;b@x.io;", "", both},
		{"a@x.io\nb@x.io", "", both},
		{"a@x.io b@x.io", "", both},
		{"a@x.io and mailto:b@x.io", "", both},
		{"a@x.io; TBD", "A@x.io / b@x.io", both},
		{"Platform team", "a@x.io, b@x.io", both},
		{"U012AB3CD, Bo <UBO>", "", "[U012AB3CD Bo <UBO>]"},
		{"Al Chen <a@x.io>, Bo Wu (b@x.io)", "", "[Al Chen <a@x.io> Bo Wu <b@x.io>]"},
		{`Chen, Al <a@x.io>; "Wu; Bo" <b@x.io>`, "", "[Chen, Al <a@x.io> Wu; Bo <b@x.io>]"},
		{"Al Chen, Bo Wu", "a@x.io b@x.io", "[Al Chen <a@x.io> Bo Wu <b@x.io>]"},
		{"Chen, Al", "a@x.io", "[Chen, Al <a@x.io>]"},
		{"WANG", "a@x.io", "[WANG <a@x.io>]"},
		{"Al Chen", "", `owners come by e-mail, and "Al Chen" names someone without an address; ` +
			`write Name <address>, or ignore the column with --map Owner=-`},
		{"WEB3", "", "--map Owner=-"},
		{"Bo Wu, a@x.io", "", `"Bo Wu" names someone`},
		{"Bo Wu, Al Chen <a@x.io>", "", "--map Owner=-"},
		{"Al Chen, Bo Wu", "a@x.io", "--map Owner=-"},
		{"", "ask Al", `--map "Owner Email=-"`},
		{"Al Chen", "al@example", `under "Owner Email", "al@example" is neither`},
	}
	for _, tt := range tests {
		owner := strings.ReplaceAll(tt.owner, `"`, `""`)
		f := read(t, fmt.Sprintf("Name,Owner,Owner Email\nA,\"%s\",\"%s\"\n", owner, tt.email), nil)

		got := fmt.Sprint(f.Problems)
		if len(f.Rows) == 1 {
			got = fmt.Sprint(f.Rows[0].Owners)
		}
		if !strings.Contains(got, tt.want) {
			t.Errorf("owner %q, e-mail %q: got %s, want %s", tt.owner, tt.email, got, tt.want)
		}
	}
}

func TestMap(t *testing.T) {
	got := read(t, "Thing,Owner,Lead,Contact,Cards\nA,Sales,Al,a@x.io,yes\n", map[string]string{
		"Thing":   "product_name",
		"Owner":   "-",
		"Lead":    "owner_name",
		"Contact": "owners",
		"Cards":   "handles_payments",
	})

	want := File{
		Rows: []Row{{
			Line:    2,
			Name:    "A",
			Owners:  []rules.Person{{Name: "Al", Email: "a@x.io"}},
			Answers: rules.Answers{"handles_payments": rules.Yes},
		}},
		Unused: []string{"Owner"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Read (-want +got):\n%s", diff)
	}
}

func yesNoQuestions(fields []string) []rules.Question {
	var all []rules.Question
	for _, field := range fields {
		all = append(all, rules.Question{Field: field, Type: rules.YesOrNo})
	}
	return all
}
