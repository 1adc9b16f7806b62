package card

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMarkdown(t *testing.T) {
	got := markdown("## Next\n\nSend the **SBOM** &amp; `a*b`\\!\n\n2. [docs](https://example.com/a)\n   - ![map](https://example.com/m.png) <b>\n\n```\nx < y\n```")
	want := []Line{
		{Text: Text{strong("Next")}},
		{Text: Text{plain(""), plain("Send the "), strong("SBOM"), plain(" & "), code("a*b"), plain("!")}},
		{Text: Text{plain("2. "), plain("docs (https://example.com/a)")}},
		{Text: Text{plain("   • "), plain("map <b>")}},
		{Text: Text{code("x < y")}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
