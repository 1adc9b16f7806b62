package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"prodsec/tools/controls/catalog"
)

func TestWhatIsNoCatalogOrTooLargeIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	// Each alias doubles the one before it.
	aliases := "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	// A parameter inserts itself many times.
	inserts := strings.Repeat("{{ insert: param, p }}", 40)
	selfInserting := `{"catalog": {"params": [{"id": "p", "label": "` + inserts + `"}],
		"controls": [{"id": "a-1", "parts": [{"name": "statement", "prose": "` + inserts + `"}]}]}}`

	files := []struct{ content, cause string }{
		{"profile:\n  imports: [{href: x}]\n", "-resolved-profile_catalog.json"},
		{`<profile><import href="x"/></profile>`, "import its resolved catalog"},
		{`<system-security-plan/>`, "must be an OSCAL catalog"},
		{"<catalog>\n<control id=\"a-1\">", "line 2 is not valid XML"},
		{"catalog: [\n", "not valid YAML"},
		{"controls:\n- {id: A-1, id: A-2}\n", `line 2 gives "id" a second time`},
		{"controls: []\n---\ncontrols: []\n", "a second document"},
		{aliases + "catalog: *a40\n", "with each alias written out"},
		{"catalog: &a {groups: [*a]}\n", "nested over 100 levels"},
		{"controls: [" + strings.Repeat("a,", 600_000) + "]", "over 600,000 values"},
		{`{"catalog": {"groups": [` + strings.Repeat("{},", 300_000), "over 600,000 values"},
		{"<catalog>" + strings.Repeat("<group>", 200), "nested over 100 levels"},
		{"<catalog>" + strings.Repeat("<group/>", 300_000), "too many elements"},
		{"[" + strings.Repeat(`{"id": "A-1"},`, 10_000) + `{"id": 2}]`, "over 10000 controls"},
		{selfInserting, "over 16 MB of text"},
	}
	for _, file := range files {
		path := filepath.Join(t.TempDir(), "controls")
		if err := os.WriteFile(path, []byte(file.content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := catalog.Read(path, catalog.Options{})
		if err == nil || !strings.Contains(err.Error(), file.cause) {
			t.Errorf("%.40q: got %.300v, want %s", file.content, err, file.cause)
		}
	}
}
