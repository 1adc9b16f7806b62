package card

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMarkdown(t *testing.T) {
	const source = "## Next\n\n" +
		"Send the **SBOM** &amp; `a*b`\\!\n\n" +
		"2. [docs](https://example.com/a)\n" +
		"   - ![map](https://example.com/m.png) <b>\n\n" +
		"```\nx < y\n```"
	got := Markdown(source)
	want := []Line{
		{Text: Text{Strong("Next")}},
		{Text: Text{Plain(""), Plain("Send the "), Strong("SBOM"), Plain(" & "), Code("a*b"), Plain("!")}},
		{Text: Text{Plain("2. "), Plain("docs (https://example.com/a)")}},
		{Text: Text{Plain("   • "), Plain("map <b>")}},
		{Text: Text{Code("x < y")}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
