package sheet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var testFields = []Field{
	{Name: "name", Aliases: []string{"product"}, Key: true},
	{Name: "version"},
	{Name: "owner"},
}

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "list")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkRead compares a file with its rows, each as "line name|version|owner",
// followed by its unused columns.
func checkRead(t *testing.T, path string, opt Options, want ...string) {
	t.Helper()
	opt.Fields = testFields
	table, err := Read(path, opt)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, r := range table.Rows {
		cells := []string{table.Cell(r, "name"), table.Cell(r, "version"), table.Cell(r, "owner")}
		line := fmt.Sprintf("%d %s", r.Line, strings.Join(cells, "|"))
		switch {
		case r.Overflow:
			line = fmt.Sprint(r.Line, " overflow")
		case r.Banner:
			line = fmt.Sprint(r.Line, " banner")
		}
		got = append(got, line)
	}

	got = append(got, table.Unused...)

	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("table (-want +got):\n%s", diff)
	}
}

func checkRefused(t *testing.T, path string, opt Options, want string) {
	t.Helper()
	opt.Fields = testFields
	_, err := Read(path, opt)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestReadCSV(t *testing.T) {
	tests := []struct {
		name, text string
		opt        Options
		want       []string
	}{
		{name: "semicolons", text: "Name;Version\nA, B;1\n", want: []string{"2 A, B|1|"}},
		{name: "tabs", text: "name\tversion\towner\nA\t\tme\n", want: []string{"2 A||me"}},
		{name: "sep line", text: "sep=!\r\nname!version\r\nA!1\r\n", want: []string{"2 A|1|"}},
		{name: "carriage returns", text: "name,version\rA,1\r", want: []string{"2 A|1|"}},
		{name: "header spelling", text: " PRO\u00a0DUCT ,Version?\nA,1\n", want: []string{"2 A|1|"}},
		{name: "one column", text: "name\nA\nProduct B\n", want: []string{"2 A||", "3 Product B||"}},
		{
			name: "titles",
			text: "Product\nOwner:;me;Version:;3\n\n;;\nname;version;owner\nA;1;\n",
			want: []string{"6 A|1|"},
		},
		{name: "title like a header", text: "Product\nname,notes\nA,n\n", want: []string{"3 A||", "notes"}},
		{name: "rows, not lines", text: "name,notes\nA,\"x\ny\"\n\nB,\n", want: []string{"2 A||", "4 B||", "notes"}},
		{
			name: "repeated header",
			text: "name,version\nA,1\n\ufeffName,Version\nB,2\n",
			want: []string{"2 A|1|", "4 B|2|"},
		},
		{
			name: "wider second table",
			text: "name,version\nA,1\nname,version,owner\n",
			want: []string{"2 A|1|", "3 overflow"},
		},
		{name: "inch mark", text: "name,version\n27\" Panel,1\nB,2\n", want: []string{"2 27\" Panel|1|", "3 B|2|"}},
		{name: "space before quote", text: "version, name\n1, \"A, B\"\n", want: []string{"2 A, B|1|"}},
		{name: "text formula", text: "name,version\nA,=\"4.10\"\n", want: []string{"2 A|4.10|"}},
		{
			name: "shifted cells",
			text: "name,version\nA,Inc,1\nB,Inc,\nC,1\n",
			want: []string{"2 overflow", "3 overflow", "4 C|1|"},
		},
		{name: "trailing separators", text: "name,version\nA,1,\nB,2,\n", want: []string{"2 A|1|", "3 B|2|"}},
		{name: "no header", text: ",name,,version\n,A,x,1\n", want: []string{"2 A|1|", "column C (no header)"}},
		{name: "UTF-16", text: "\xff\xfen\x00a\x00m\x00e\x00\n\x00\xe9\x00", want: []string{"2 é||"}},
		{name: "named encoding", text: "name\nCaf\xe9\n", opt: Options{Encoding: "cp1252"}, want: []string{"2 Café||"}},
		{
			name: "mark beats name",
			text: "\ufeffname\nCafé\n",
			opt:  Options{Encoding: "cp1252"},
			want: []string{"2 Café||"},
		},
		{
			name: "map",
			text: "Thing;Name;Owner\nA;B;me\n",
			opt:  Options{Map: map[string]string{"thing": "name", "Owner": Ignore}},
			want: []string{"2 A||", "Name", "Owner"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { checkRead(t, tempFile(t, tt.text), tt.opt, tt.want...) })
	}
}

func TestReadRefuses(t *testing.T) {
	tests := []struct {
		name, text string
		opt        Options
		want       string
	}{
		{name: "empty", text: "\n,,\n", want: "empty"},
		{
			name: "no key",
			text: "Thing;Owner;Version\nProduct;me;1\n",
			want: `no column is name: row 1 has "Thing", "Owner", "Version"`,
		},
		{
			name: "two columns",
			text: "Name,Product\n",
			want: `columns A ("Name") and B ("Product") both give name; ignore one, as in --map "Product=-"`,
		},
		{name: "same header twice", text: "Name,name\n", want: "rename or remove one"},
		{name: "unclosed quote", text: "name,version\n\"x\ny\",1\n\"A,1\nB,2\n", want: "row 3: a quote"},
		{name: "unclosed after inch mark", text: "name,version\n5\" A,\"1\nB,2\n", want: "row 2: a quote"},
		{name: "closed by chance", text: "name,version\n\"A,1\nB 5\",2\n", want: "row 2: a quote"},
		{name: "not UTF-8", text: "name\nCaf\xe9\n", want: "--encoding"},
		{name: "not UTF-8 despite mark", text: "\ufeffname\nCaf\xe9\n", want: "not UTF-8"},
		{name: "not UTF-8 despite name", text: "name\nCaf\xe9\n", opt: Options{Encoding: "utf-8"}, want: "not UTF-8"},
		{name: "UTF-16 without mark", text: "n\x00a\x00", want: "--encoding utf-16le"},
		{name: "unknown encoding", text: "name\n", opt: Options{Encoding: "ansi"}, want: `"ansi" is not known`},
		{
			name: "map to no field",
			text: "name\n",
			opt:  Options{Map: map[string]string{"name": "nme"}},
			want: "the fields are name, version, owner",
		},
		{
			name: "map of no column",
			text: "name,x\n",
			opt:  Options{Map: map[string]string{"y": "owner"}},
			want: `no column "y"; the columns in row 1 are "name", "x"`,
		},
		{name: "sheet of a CSV", text: "name\n", opt: Options{Sheet: "A"}, want: "not a workbook"},
		{name: "xls", text: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", want: "old .xls"},
		{name: "cut workbook", text: "PK\x03\x04 and no more", want: "damaged"},
		{name: "too many rows", text: strings.Repeat("name\n", maxRows+1), want: "over 250,000 rows"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { checkRefused(t, tempFile(t, tt.text), tt.opt, tt.want) })
	}
}

func TestReadRefusesLargeFile(t *testing.T) {
	path := tempFile(t, "name\n")
	if err := os.Truncate(path, MaxSize+1); err != nil {
		t.Fatal(err)
	}
	checkRefused(t, path, Options{}, "over 100 MB")
}

func TestWrite(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1",
		"+1":   "'+1",
		"-1":   "'-1",
		"@A1":  "'@A1",
		"'=1":  "''=1",
		"a;=1": "a;'=1",
		"a-b":  "a-b",
		"'90s": "'90s",
		"Café": "Café",
	} {
		var out strings.Builder
		if err := Write(&out, [][]string{{"name"}, {cell}}); err != nil {
			t.Fatal(err)
		}
		wantFile := "\ufeffname\n" + want + "\n"
		if out.String() != wantFile {
			t.Errorf("Write(%q) = %q, want %q", cell, out.String(), wantFile)
		}
		checkRead(t, tempFile(t, out.String()), Options{}, "2 "+cell+"||")
	}
}
