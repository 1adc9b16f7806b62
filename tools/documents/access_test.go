package documents_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/documents"
	. "prodsec/tools/toolstest"
)

func TestEvidenceIsForInsidersAndGuidesForAll(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	for _, c := range []struct {
		who   tools.Caller
		finds string
	}{
		{Alice, "PROD-001/notes.md"},
		{Reviewer, "PROD-001/notes.md"},
		{Bob, ""},
		{Member, ""},
	} {
		Same(t, c.who.Email+" finds", matchingNames(f, c.who, "krakens"), c.finds)
		listed := fmt.Sprint(f.Do(c.who, "list_documents", `{}`))
		Same(t, c.who.Email+" has it listed", strings.Contains(listed, "notes.md"), c.finds != "")
	}

	hidden := f.Refused(tools.NotFound, Bob, "read_document", `{"name": "notes.md"}`)
	absent := f.Refused(tools.NotFound, Bob, "read_document", `{"name": "votes.md"}`)
	Same(t, "what a stranger is told", strings.Replace(hidden.Error(), "notes", "votes", 1), absent.Error())
	for _, name := range []string{"EVD-022", "PROD-001/notes.md", "cloudsync pro/absent.md"} {
		f.Refused(tools.Forbidden, Bob, "scan_document", `{"name": "`+name+`"}`)
	}

	submitNotes(t, f, "PROD-002", "threat_model", "Other notes")
	twins := f.Refused(tools.Invalid, Reviewer, "read_document", `{"name": "notes.md"}`)
	Same(t, "choices between two products' documents", len(twins.Choices), 2)
	Same(t, "the choice is restricted", twins.Restricted, true)
}

// An audienceCase is a call, with the refusal that it gets, if any, and who may see the outcome.
type audienceCase struct {
	who       tools.Caller
	arguments string
	refusal   tools.Code
	audience  tools.Audience
}

// selectionCases are for a tool that takes a selection. Its other arguments end in a comma.
func selectionCases(others string) []audienceCase {
	with := func(selection string) string { return "{" + others + selection + "}" }
	const firstOne = `"limit": 1` // guides come first, so this page has no evidence, but its total counts some
	return []audienceCase{
		{Alice, with(firstOne), "", tools.Asker},
		{Reviewer, with(firstOne), "", tools.Asker},
		{Reviewer, with(`"only": "evidence"`), "", tools.Asker},
		{Alice, with(`"product_id": "PROD-001"`), "", tools.Asker},
		{Alice, with(`"product_id": "PROD-001", "only": "guides"`), "", tools.Asker},
		{Reviewer, with(`"product_id": "PROD-004"`), "", tools.Asker}, // it has no documents
		{Reviewer, with(`"only": "guides"`), "", tools.Members},
		{Member, with(firstOne), "", tools.Members},
	}
}

// nameCases are for a tool that takes a name. Its other arguments end in a comma.
func nameCases(others string) []audienceCase {
	with := func(name string) string { return `{` + others + `"name": "` + name + `"}` }
	return []audienceCase{
		{Alice, with("@NOTES"), "", tools.Asker},
		{Alice, with("PROD-001/notes.md"), "", tools.Asker},
		{Alice, with("EVD-022"), "", tools.Asker},
		{Reviewer, with("notes.md"), tools.Invalid, tools.Asker},         // two products have one
		{Reviewer, with("EVD-001"), tools.Invalid, tools.Asker},          // it is a link
		{Bob, with("notes.md"), tools.NotFound, tools.Asker},             // it is erased
		{Alice, with("PROD-001/absent.md"), tools.NotFound, tools.Asker}, // that is news about the evidence
		{Alice, with("absent.md"), tools.NotFound, tools.Asker},          // and so is this
		{Member, with("absent.md"), tools.NotFound, tools.Members},       // only guides were searched
		{Reviewer, with("producing-an-sbom.md"), "", tools.Members},
	}
}

func TestOnlyGuidesCanBeShownInAChannel(t *testing.T) {
	t.Parallel()
	cases := map[string][]audienceCase{
		"search_documents": append(selectionCases(`"query": "zebras",`), selectionCases(`"query": "kraken SBOM",`)...),
		"list_documents":   selectionCases(""),
		"read_document": append(nameCases(""),
			audienceCase{Alice, `{"name": "producing-an-sbom.md"}`, "", tools.Members},
		),
		"scan_document": nameCases(""),
		"edit_document": append(nameCases(`"text": "New text",`),
			audienceCase{Alice, `{"name": "notes.md", "old_text": "zebras"}`, tools.Invalid, tools.Asker},
		),
	}

	for _, tool := range documents.Tools() {
		if tool.Audience != tools.Members {
			continue
		}
		t.Run(tool.Name, func(t *testing.T) {
			t.Parallel()
			if len(cases[tool.Name]) == 0 {
				t.Fatal("a tool whose audience is members needs its cases")
			}
			f := sampleWithNotes(t)
			submitNotes(t, f, "PROD-002", "threat_model", "By Pat Private")
			redactText(t, f, "Pat Private")

			for _, c := range cases[tool.Name] {
				call, refusal := f.Try(c.who, tool.Name, c.arguments)
				var code tools.Code
				if refusal != nil {
					code = refusal.Code
				}
				Same(t, c.who.Email+" "+c.arguments+": refusal", code, c.refusal)
				Same(t, c.who.Email+" "+c.arguments+": audience", call.Audience, c.audience)
			}
		})
	}
}
