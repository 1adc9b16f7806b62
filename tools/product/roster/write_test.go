package roster

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"prodsec/rules"
)

// awkward is trimmed text on one line, made of pieces that mean something to a
// spreadsheet or to Read.
var awkward = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringMatching(`[^\x00\r\n]`), rapid.SampledFrom([]string{
		"=", "+", "-", "@", "'", `"`, ",", ";", "\t", " ", "\u00a0", "\u200b", "e\u0301", "<", ">", "(", ")", "# ",
		"TBD", "N/A", "Total", "Note:", "Name", "product_id", "Owner", "4", "and ", "a@x.io", "U012AB3CD", "sep=",
	}))
	pieces := rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces")
	return strings.TrimSpace(strings.Join(pieces, ""))
})

var anyRow = rapid.Custom(func(t *rapid.T) Row {
	yesOrNo := rapid.SampledFrom([]rules.Answer{rules.Yes, rules.No})
	answers := rapid.MapOf(rapid.SampledFrom(questions), yesOrNo)
	row := Row{Answers: answers.Draw(t, "answers")}

	for _, field := range exportFields {
		text := row.text(field)
		if text == nil {
			continue
		}
		isFilled := rapid.Bool().Draw(t, "has "+field)
		if isFilled {
			*text = awkward.Draw(t, field)
		}
	}

	people := []rules.Person{{Email: "-a@x.io"}, {SlackID: "UBO"}, {Email: "o'c@x.io"}, {SlackID: "U012AB3CD"}}
	for _, p := range people {
		isOwner := rapid.Bool().Draw(t, "owns")
		if isOwner {
			p.Name = awkward.Draw(t, "owner")
			row.Owners = append(row.Owners, p)
		}
	}
	return row
}).Filter(func(r Row) bool { return r.ID != "" || r.Name != "" })

func TestWriteThenRead(t *testing.T) {
	var want []Row
	for seed := range 3000 {
		row := anyRow.Example(seed)
		row.Line = seed + 2
		want = append(want, row)
	}

	var out strings.Builder
	if err := Write(&out, questions, want); err != nil {
		t.Fatal(err)
	}

	got := read(t, out.String(), nil)
	other := slices.Concat(got.Problems, got.Skipped, got.Unclear)
	if len(other) > 0 || len(got.Rows) != len(want) {
		t.Fatalf("read %d of %d rows, and %v", len(got.Rows), len(want), other)
	}

	for i := range want {
		if diff := cmp.Diff(want[i], got.Rows[i], cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s", i, diff)
		}
	}

	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}

	for _, cell := range slices.Concat(records...) {
		if strings.IndexAny(cell, "=+-@\t") == 0 {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
}

func TestWriteLeavesPlainTextAlone(t *testing.T) {
	var out strings.Builder
	err := Write(&out, questions[:3], []Row{{
		ID:      "PROD-001",
		Name:    "Café",
		Version: "2.0",
		Type:    "Application",
		Channel: "#cafe",
		Owners:  []rules.Person{{Name: "Al Chen", Email: "a@x.io"}, {Account: "root"}, {SlackID: "U012AB3CD"}},
		Answers: rules.Answers{"has_web_interface": rules.Yes, "has_ai_ml": rules.No},
	}})
	if err != nil {
		t.Fatal(err)
	}

	want := "\ufeffproduct_id,product_name,version,product_type,environment," +
		"owners,slack_channel,repository_url,test_url," +
		"has_web_interface,has_ai_ml,has_third_party_components\n" +
		"PROD-001,Café,2.0,Application,,Al Chen <a@x.io>; U012AB3CD,#cafe,,,yes,no,\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("Write (-want +got):\n%s", diff)
	}
}
