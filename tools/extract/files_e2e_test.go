package extract_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/toolstest"
)

func threatModel() string {
	second := textPage("Background", "The kraken guards the refund flow.", "password: "+password)
	return string(makePDF(textPage("Threat model"), second, scannedPage))
}

func TestCards(t *testing.T) {
	f := toolstest.Sample(t)
	const submission = `{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "FILE_ID"}`
	f.TryFile(toolstest.Reviewer, "submit_evidence", submission, "model.pdf", threatModel())
	f.GoldenCall(toolstest.Reviewer, "scan_document", `{"name": "model.pdf"}`)
	f.GoldenCall(toolstest.Reviewer, "read_document", `{"name": "model.pdf"}`)
	f.GoldenCall(toolstest.Reviewer, "search_documents", `{"query": "kraken"}`)
	f.GoldenCall(toolstest.Reviewer, "search_documents", `{"query": "zeppelin"}`, "none")
	f.Refused(tools.Invalid, toolstest.Reviewer, "edit_document", `{"name": "model.pdf", "text": "New"}`)

	partial := string(makePDF(textPage("Threat model"), scannedPage))
	f.TryFile(toolstest.Reviewer, "submit_evidence", submission, "model.pdf", partial)
	f.GoldenCall(toolstest.Reviewer, "scan_document", `{"name": "model.pdf"}`, "partly")

	f.TryFile(toolstest.Reviewer, "submit_evidence", submission, "model.pdf", string(makePDF(scannedPage)))
	f.Refused(tools.Conflict, toolstest.Reviewer, "scan_document", `{"name": "model.pdf"}`)
	f.Refused(tools.Conflict, toolstest.Reviewer, "read_document", `{"name": "model.pdf"}`)
}

func TestAWordFileInSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		h := clitest.ServeSample(t, clitest.Roles)
		notes := makeWord(t, paragraph("our kraken notes")+paragraph("password: "+password), nil)
		h.Mention(clitest.Bob, clitest.General, "threat model for PROD-002", h.Upload("model.docx", string(notes)))
		clitest.Want(t, "audience", h.Expect("You submitted", "1 line with a secret").OnlyFor, clitest.Bob)
		h.Click(clitest.Reviewer, h.ExpectNotice(clitest.Reviewer, "1 line with a secret"), "Scan results")
		h.Expect("1 finding", "password: [secret]")

		h.Mention(clitest.Bob, clitest.General, "show me @model.docx")
		clitest.Want(t, "audience", h.Expect("our kraken notes").OnlyFor, clitest.Bob)
		h.Mention(clitest.Member, clitest.General, "show me @model.docx")
		h.Expect("There is no document")
		h.Command(clitest.Bob, clitest.General, "/prodsec", "format model.docx")
		h.Expect("is not edited here")
		clitest.Want(t, "messages with the password", h.CountPosts(password), 0)

		h.Mention(clitest.Bob, clitest.General, "threat model for PROD-002", h.Upload("cut.docx", string(notes[:60])))
		h.Expect("You submitted", "This file is unread: it is damaged.")
		notice := h.ExpectNotice(clitest.Reviewer, "cut.docx", "This file is unread")
		clitest.WantNoText(t, "the notice", notice.Text, "no secret was found")
	})
}

func redact(h *clitest.Harness, text string) string {
	_, stdout, stderr := h.RunWithInput(text+"\n", "audit", "redact", "--reason", "Leaked")
	return stdout + stderr
}

func TestRedactionFindsWhatIsOnlyInExtractedText(t *testing.T) {
	h := clitest.NewSample(t, "")
	h.WriteFile("model.pdf", threatModel())
	h.WriteFile("guide.docx", string(makeWord(t, paragraph("Feed the kraken "+password), nil)))
	h.WriteFile("scan.pdf", string(makePDF(scannedPage)))
	h.MustRun("evidence", "add", "PROD-001", "threat_model", "model.pdf")
	clitest.WantText(t, "the guides", h.MustRun("documents", "add", "guide.docx", "scan.pdf"), "This file is unread")

	clitest.WantText(t, "the result", redact(h, password), "file of", "EVD-022", "guide.docx", "show it: scan.pdf")
	clitest.WantNoText(t, "the database", strings.ToLower(h.DBBytes()), strings.ToLower(password), "kraken")
	clitest.WantText(t, "a read", h.MustFail("call", "read_document", `{"name": "model.pdf"}`), "erased")
	clitest.Want(t, "it verifies", h.Verify().OK, true)
}

// newUpgraded has what the release with schema 19 stored: model.pdf (EVD-022), model.docx (EVD-023) and a compressed
// flows.drawio (EVD-024). Each mentions a kraken, and the PDF has the password on its second page.
func newUpgraded(t *testing.T) *clitest.Harness {
	t.Helper()
	return clitest.NewRestored(t, "testdata/schema-19.db.gz")
}

func TestEarlierFilesAreReadQuietly(t *testing.T) {
	h := newUpgraded(t)
	const scan = `{"name": "model.pdf"}`
	clitest.WantText(t, "before", h.MustFail("call", "scan_document", scan), "in line to be read")
	history := h.History("PROD-001")

	h.MustRun("documents", "read")
	clitest.WantText(t, "after", h.Call("scan_document", scan), `"page": 2`, "password: [secret]")
	found := h.Call("search_documents", `{"query": "kraken"}`)
	clitest.WantText(t, "a search", found, "model.pdf", "model.docx", "flows.drawio")
	clitest.Want(t, "the history", h.History("PROD-001"), history)
	clitest.Want(t, "it verifies", h.Verify().OK, true)
}

func TestRedactionReadsEarlierFilesFirst(t *testing.T) {
	h := newUpgraded(t)
	clitest.WantText(t, "the result", redact(h, password), "the whole file of EVD-022")
}

func TestALateReadingDoesNotBringBackAnErasedFile(t *testing.T) {
	h := newUpgraded(t)
	must(t, h.DB().Write(t.Context(), func(tx *store.Tx) error {
		d, err := tx.EvidenceDocument("EVD-022")
		must(t, err)
		must(t, tx.EraseFile(d.FileID))
		must(t, tx.SaveReading(d.FileID, document.Read(d.Name, "kraken")))

		text, err := tx.EvidenceText("EVD-022")
		must(t, err)
		clitest.Want(t, "the text", text.Body, "")
		clitest.Want(t, "the reason", text.Gap, document.Erased)
		return nil
	}))
}
