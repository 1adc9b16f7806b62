package extract_test

import (
	"strings"
	"testing"

	"prodsec/cmd/bot/clitest"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/extract"
	"prodsec/tools/toolstest"
)

const claim = "We use a large language model called Zanzibar."

func TestAPDFSuggestsAnswersAndContradictsOne(t *testing.T) {
	h := clitest.ServeSample(t, clitest.Roles)
	design := string(makePDF(textPage("Design"), textPage(claim, "password: "+password)))

	h.Mention(clitest.Member, clitest.General, "", h.Upload("design.pdf", design))
	h.Click(clitest.Member, h.ExpectPrivate(clitest.Member, "design.pdf, page 2", claim), "Register a product")
	h.WaitModal(clitest.Member, "Suggested: yes. design.pdf, page 2")

	h.Mention(clitest.Bob, clitest.General, "threat model for PROD-002", h.Upload("design.pdf", design))
	h.Expect("You submitted")
	h.AcceptEvidence("EVD-022")
	h.Click(clitest.Bob, h.ExpectNotice(clitest.Bob, "asks whether"), "See why")
	h.ExpectPrivate(clitest.Bob, "design.pdf (EVD-022), page 2", claim)

	for _, m := range h.Settle() {
		clitest.WantNoText(t, "a message", string(m.Raw), password)
		if m.Channel == clitest.General && m.OnlyFor == "" {
			clitest.WantNoText(t, "a public message", string(m.Raw), "Zanzibar")
		}
	}
	redact(h, password)
	clitest.WantNoText(t, "the database", strings.ToLower(h.DBBytes()), "zanzibar")
}

func TestAReviewSaysOnceThatAFileIsUnread(t *testing.T) {
	h := clitest.NewSample(t, "")
	h.WriteFile("model.pdf", threatModel())
	h.MustRun("evidence", "add", "PROD-002", "threat_model", "model.pdf")
	clitest.Want(t, "times said", strings.Count(h.Ask("review PROD-002"), "Page 3 is unread"), 1)
}

func TestAFileThatIsReadLateContradicts(t *testing.T) {
	h := newUpgraded(t)
	h.Call("save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`)
	h.AcceptEvidence("EVD-023")
	must(t, h.DB().Write(t.Context(), func(tx *store.Tx) error {
		d, err := tx.EvidenceDocument("EVD-023")
		must(t, err)
		return tx.SaveReading(d.FileID, document.Read(d.Name, claim))
	}))

	for range 2 {
		h.MustRun("documents", "read")
		clitest.WantText(t, "the verdict", h.Readiness("PROD-001"), "is contradicted")
		clitest.Want(t, "times asked", strings.Count(h.History("PROD-001"), "asks whether"), 1)
	}
}

func TestASignOffWaitsForAnAcceptedPDFUnlessItsReaderFails(t *testing.T) {
	f := toolstest.Sample(t)
	const (
		arguments = `{"product_id": "PROD-010", "evidence_type": "threat_model", "file_id": "FILE_ID"}`
		sign      = `{"assessment_id": "PROD-010"}`
	)
	extract.BreakPDFReader(t)
	call := f.TryFile(toolstest.Admin, "submit_evidence", arguments, "model.pdf", string(makePDF(textPage("Design"))))
	sent, err := tools.Value[evidence.Change](call)
	must(t, err)
	f.Do(toolstest.Reviewer, "review_evidence", `{"evidence_id": "`+sent.EvidenceID+`", "decision": "accept"}`)

	refusal := f.Refused(tools.Conflict, toolstest.Reviewer, "sign_off_assessment", sign)
	clitest.WantText(t, "the refusal", refusal.Error(), sent.EvidenceID, "prodsec documents read")

	if extract.Backlog(t.Context(), f.DB) == nil {
		t.Fatal("the reader did not fail")
	}
	f.Do(toolstest.Reviewer, "sign_off_assessment", sign)
}
