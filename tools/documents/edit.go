package documents

import (
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Rewrite is the arguments of edit_document.
type Rewrite struct {
	Ref
	Text    string `json:"text,omitempty" max:"60000" jsonschema:"The whole new text. Or give old_text and new_text"`
	OldText string `json:"old_text,omitempty" max:"10000" jsonschema:"A passage that is in the document once"`
	NewText string `json:"new_text,omitempty" max:"10000"`
}

var editDocument = tools.Define(tools.Tool[Rewrite, Revision]{
	Name: "edit_document",
	Description: "Add a new revision of a document. " +
		"Of evidence it is a new submission for review, and what was accepted stays as it is.",
	Class:     tools.Write,
	Audience:  tools.Members,
	Sensitive: true,
	OnlyAdds:  true,
	Run:       rewrite,
	Card:      revisionCard,
	Questions: editQuestions,
	Purpose:   tools.EditsDocument,
})

// maxEditedSize is in bytes. It limits what is scanned again while the write holds the database.
const maxEditedSize = 256 << 10

const notEditedHere = "A PDF, Word or draw.io file is not edited here. Change the file, and send it again."

func rewrite(c *tools.Context, in Rewrite) (Revision, error) {
	before, err := in.load(c)
	if err != nil {
		return Revision{}, err
	}
	if before.Coverage.Format != "" {
		return Revision{}, tools.Refuse(tools.Invalid, notEditedHere)
	}
	shownBefore, err := loadText(c, before)
	if err != nil {
		return Revision{}, err
	}
	if isGuide(before) && c.Caller.Role < tools.Reviewer {
		return Revision{}, tools.Refuse(tools.Forbidden, "Only reviewers may change a guide.")
	}

	source, err := loadSource(c, before)
	if err != nil {
		return Revision{}, err
	}
	text, err := in.apply(source, shownBefore)
	if err != nil {
		return Revision{}, err
	}
	if strings.TrimSpace(text) == strings.TrimSpace(source) {
		return newRevision(c, before), nil
	}

	after, err := saveRevision(c, before, text)
	if err != nil {
		return Revision{}, err
	}
	if after.Number == before.Number {
		return newRevision(c, before), nil
	}
	shownAfter, err := c.DocumentText(after)
	if err != nil {
		return Revision{}, err
	}
	steps := append(revisionSteps(before, after), wordSteps(shownBefore, shownAfter)...)
	return newRevision(c, after, steps...), nil
}

// apply returns the new text. Source is the document as it was written, and shown has its secrets masked.
func (in Rewrite) apply(source, shown string) (string, error) {
	hasText := in.Text != ""
	hasPassage := in.OldText != ""
	if hasText == hasPassage {
		return "", tools.BadArgument("text", "Give either text, or old_text and new_text.")
	}
	if hasText {
		return decodeText([]byte(in.Text))
	}

	if len(source) > maxEditedSize {
		const format = "A document of over %d KB is not edited here. Change the file, and send it again."
		return "", tools.BadArgument("old_text", format, maxEditedSize>>10)
	}
	// The passage must be in the shown text. If not, a caller could find out a secret by trying passages.
	if n := strings.Count(shown, in.OldText); n != 1 {
		const format = "old_text must be in the document exactly once, and it is there %d times."
		return "", tools.BadArgument("old_text", format, n)
	}
	if strings.Count(source, in.OldText) != 1 {
		const message = "That passage touches something that is masked or hidden. " +
			"Choose another, or give the whole text."
		return "", tools.BadArgument("old_text", message)
	}
	// It is replaced in the source, so that nothing else changes.
	return decodeText([]byte(strings.Replace(source, in.OldText, in.NewText, 1)))
}

// saveRevision stores the text as the next revision of d. For evidence, that is a new submission.
func saveRevision(c *tools.Context, d store.Document, text string) (store.Document, error) {
	file, err := c.KeepFile(d.Name, []byte(text))
	if err != nil {
		return store.Document{}, err
	}
	if isGuide(d) {
		return c.AddGuide(file)
	}

	id, err := edit.Resubmit(c, d.EvidenceID, file)
	if err != nil {
		return store.Document{}, err
	}
	return c.EvidenceDocument(id)
}
