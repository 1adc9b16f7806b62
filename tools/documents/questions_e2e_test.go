package documents_test

import (
	"strings"
	"testing"

	"prodsec/agent/modeltest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
)

func TestAForbiddenRewriteIsNotProposed(t *testing.T) {
	t.Parallel()
	rewrite := modeltest.Calls("edit_document", `{"name": "notes.md", "text": "Short."}`)
	h, _ := newSampleWithNotes(t, rewrite, modeltest.Says("It is short."))
	answer := h.Ask("summarise notes.md but do not rewrite it")
	WantText(t, "the answer", answer, "It is short.", "Nothing has been changed.")
}

func TestAQuestionTooLongToPlanIsNotAnsweredByASearch(t *testing.T) {
	t.Parallel()
	h, model := newSampleWithNotes(t, modeltest.Says("That is a lot."))
	const howTo = "How do I write a threat model here? "
	WantText(t, "a short one", h.Ask(howTo), "search_documents")
	_, stdout, _ := h.Run("ask", strings.Repeat(howTo, 120)+"And is PayFlow ready?")
	WantNoText(t, "a long one", stdout, "search_documents")
	Want(t, "requests to the model", len(model.Requests()), 1)
}

func TestANamedDocumentIsBroughtIn(t *testing.T) {
	t.Parallel()
	h, model := newSampleWithNotes(t, modeltest.Says("They are about a kraken."), modeltest.Says("Hm."))
	answer := h.Ask("what creature is @notes.md about?")
	WantText(t, "the answer", answer, "about a kraken", "read_document: PROD-001/notes.md")
	WantText(t, "the prompt", promptsSentTo(t, model), "kraken notes")
	WantNoText(t, "the prompt", promptsSentTo(t, model), "Tr0ub4dor")

	WantText(t, "a person is no document", h.Ask("thanks for your help, @sam.lee"), "I can help with")

	status, stdout, _ := h.Run("ask", "show notes.md for PROD-002")
	Want(t, "another product's document", status, cli.ExitError)
	WantNoText(t, "another product's document", stdout, "kraken")
}

func TestAGuideMayBeCalledByItsTopic(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	WantText(t, "the answer", h.Ask("show me the threat model guide"), "read_document: writing-a-threat-model.md")
}

func TestAProductsOwnDocumentComesFirst(t *testing.T) {
	t.Parallel()
	h, _ := newSampleWithNotes(t, modeltest.Says("They are about a kraken."))
	h.WriteFile("notes.md", "the guide's own notes")
	h.MustRun("documents", "add", "notes.md")
	WantText(t, "with no product", h.Ask("show notes.md"), "the guide's own notes")
	WantText(t, "with one", h.Ask("what is CloudSync's notes.md about?"), "our kraken notes", "about a kraken")
}

func TestFormatProposesANewRevision(t *testing.T) {
	t.Parallel()
	h, _ := newSampleWithNotes(t, modeltest.Says("```markdown\n# Our notes\n\npassword: [secret]\n```"))
	h.Serve()
	h.Command(Alice, General, "/prodsec", "format notes.md")
	proposal := h.Expect(
		"Please confirm",
		"submit revision 2 for review, leaving EVD-022 as it is",
		"leave out what was masked",
		"leave out 6 of the words: kraken",
	)
	WantNoText(t, "revised before the click", h.Call("read_document", `{"name": "notes.md"}`), "# Our notes")

	h.Click(Alice, proposal, "Confirm")
	h.Expect("You submitted revision 2")
	Want(t, "the revision", h.MustRun("evidence", "get", "EVD-023"), "# Our notes\n\npassword: [secret]\n")
	Want(t, "the accepted file", h.MustRun("evidence", "get", "EVD-022"), riskyNotes)
}

func TestAHowToBesideAVerdictIsNotDropped(t *testing.T) {
	t.Parallel()
	h, _ := newSampleWithNotes(t, modeltest.Calls(
		"search_documents", `{"query": "write a threat model"}`,
		"check_assessment_readiness", `{"product_id": "PROD-003"}`,
	))
	answer := h.Ask("how do I write a threat model and is PayFlow ready?")
	WantText(t, "both halves", answer, "STRIDE", "NOT READY · PayFlow")
}
