package documents_test

import (
	"strings"
	"testing"

	. "prodsec/tools/toolstest"
)

func TestSearchCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	f.GoldenCall(Alice, "search_documents", `{"query": "kraken"}`)
	f.GoldenCall(Member, "search_documents", `{"query": "zebras"}`, "empty")

	for _, name := range []string{"otter.md", "seal.md", "walrus.md"} {
		addGuide(t, f, name, "# Feeding\n\nFeed it **fish**.\n")
	}
	f.GoldenCall(Member, "search_documents", `{"query": "fish", "only": "guides", "limit": 2}`, "paged")
	f.GoldenCall(Member, "search_documents", `{"query": "fish", "offset": 3}`, "past_the_end")
}

func TestListCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	f.GoldenCall(Member, "list_documents", `{}`)
	f.GoldenCall(Member, "list_documents", `{"only": "guides", "offset": 1, "limit": 1}`, "paged")
	f.GoldenCall(Member, "list_documents", `{"only": "evidence"}`, "empty")
	f.GoldenCall(Alice, "list_documents", `{"product_id": "PROD-001"}`, "evidence")
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-022", "decision": "reject", "reason": "Too short"}`)
	f.GoldenCall(Alice, "list_documents", `{"product_id": "PROD-001"}`, "rejected")
}

func TestReadCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	f.GoldenCall(Alice, "read_document", `{"name": "notes.md"}`)

	f.Do(Reviewer, "review_evidence", `{"evidence_id": "EVD-022", "decision": "accept"}`)
	f.Do(Alice, "edit_document", `{"name": "notes.md", "text": "Shorter notes"}`)
	f.GoldenCall(Alice, "read_document", `{"name": "EVD-022"}`, "superseded")

	long := strings.Repeat(strings.Repeat("word ", 22)+"end\n", 30)
	addGuide(t, f, "long.md", long)
	f.GoldenCall(Member, "read_document", `{"name": "long.md"}`, "long")
}

func TestScanCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	f.GoldenCall(Alice, "scan_document", `{"name": "notes.md"}`)
	f.GoldenCall(Alice, "scan_document", `{"name": "notes.md", "limit": 1}`, "paged")
	f.GoldenCall(Member, "scan_document", `{"name": "producing-an-sbom.md"}`, "clean")
}

func TestEditCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	const edit = `{"name": "notes.md", "old_text": "signs refunds", "new_text": "signs invoices"}`
	f.GoldenProposal(Alice, "edit_document", edit)
	f.GoldenCall(Alice, "edit_document", edit)

	const rewrite = `{"name": "notes.md", "text": "The kraken service signs invoices."}`
	f.GoldenCall(Alice, "edit_document", rewrite, "secret_removed")
	f.GoldenCall(Alice, "edit_document", rewrite, "unchanged")
}

func TestGuideCards(t *testing.T) {
	t.Parallel()
	f := sampleWithNotes(t)
	for _, name := range []string{"add_guide", "add_guide.unchanged"} {
		call := f.TryFile(Reviewer, "add_guide", addGuideArguments, "zoo.md", "Feed the walrus")
		f.Golden(name, call.Card(f.Layout()))
	}
	const edit = `{"name": "zoo.md", "text": "Feed the otter"}`
	f.GoldenProposal(Reviewer, "edit_document", edit, "guide")
	f.GoldenCall(Reviewer, "edit_document", edit, "guide")
}
