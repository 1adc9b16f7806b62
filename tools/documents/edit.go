package documents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/secret"
	"prodsec/rules/spell"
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

// A Revision is the result of a write.
type Revision struct {
	Info
	// Done says what changed. It is empty when the text was already so.
	Done []string `json:"done"`

	steps []tools.Step
}

// Preview implements [tools.Previewer].
func (r Revision) Preview(t tools.Tense) []string {
	if len(r.steps) == 0 {
		return nil
	}
	return append([]string{r.Name}, tools.StepSummaries(t, r.steps)...)
}

var editTool = tools.Define(tools.Tool[Rewrite, Revision]{
	Name:        "edit_document",
	Description: "Add a new revision of a document. Of evidence it is a new submission for review, and what was accepted stays as it is.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Sensitive:   true,
	OnlyAdds:    true,
	Run:         runEditTool,
	Card:        revisionCard,
	Cues:        editCues,
})

func runEditTool(c *tools.Context, in Rewrite) (Revision, error) {
	d, old, err := in.loadText(c)
	if err != nil {
		return Revision{}, err
	}
	if d.ProductID == "" && c.Caller.Role < tools.Reviewer {
		return Revision{}, tools.Refuse(tools.Forbidden, "Only reviewers may change a guide.")
	}
	out := Revision{Info: infoOf(c, d), Done: []string{}}
	source, err := c.DocumentSource(d)
	if err != nil {
		return out, err
	}
	text, err := in.apply(source, old)
	if err != nil || strings.TrimSpace(text) == strings.TrimSpace(source) {
		return out, err
	}
	file, err := c.KeepFile(d.Name, []byte(text))
	if err != nil {
		return out, err
	}
	next, err := revise(c, d, file)
	if err != nil || next.Number == d.Number {
		return out, err
	}
	shown, err := c.DocumentText(next)
	if err != nil {
		return Revision{}, err
	}
	steps := describe(d, next, old, shown)
	return Revision{Info: infoOf(c, next), Done: tools.StepSummaries(tools.Done, steps), steps: steps}, nil
}

// maxEdited, in bytes, bounds what is scanned again while the write holds the database.
const maxEdited = 256 << 10

// apply replaces a passage in the source, so that nothing else changes. It must be one that is shown, or trying passages would give a secret away.
func (in Rewrite) apply(source, shown string) (text string, err error) {
	switch n := strings.Count(shown, in.OldText); {
	case (in.Text == "") == (in.OldText == ""):
		return "", tools.BadArgument("text", "Give either text, or old_text and new_text.")
	case in.Text != "":
		text = in.Text
	case len(source) > maxEdited:
		return "", tools.BadArgument("old_text", "A document of over %d KB is not edited here. Change the file, and send it again.", maxEdited>>10)
	case n != 1:
		return "", tools.BadArgument("old_text", "old_text must be in the document exactly once, and it is there %d times.", n)
	case strings.Count(source, in.OldText) != 1:
		return "", tools.BadArgument("old_text", "That passage touches something that is masked or hidden. Choose another, or give the whole text.")
	default:
		text = strings.Replace(source, in.OldText, in.NewText, 1)
	}
	return readText([]byte(text))
}

func readText(content []byte) (string, error) {
	text, err := document.Decode(content)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("is empty")
	}
	if err != nil {
		return "", tools.Refuse(tools.Invalid, "That document %v.", err)
	}
	return text, nil
}

func revise(c *tools.Context, d store.Document, file rules.File) (store.Document, error) {
	if d.ProductID == "" {
		return c.AddGuide(file)
	}
	id, err := edit.Resubmit(c, d.EvidenceID, file)
	if err != nil {
		return d, err
	}
	return c.EvidenceDocument(id)
}

// describe tells whoever confirms a rewrite how much it changes, because a model may drop or invent words.
func describe(was, is store.Document, old, text string) []tools.Step {
	var steps []tools.Step
	add := func(done, proposed, format string, args ...any) {
		steps = append(steps, tools.Step{Done: done, Proposed: proposed, Object: fmt.Sprintf(format, args...)})
	}
	if is.ProductID == "" {
		add("added", "add", "revision %d after revision %d", is.Revision, was.Revision)
	} else {
		add("submitted", "submit", "revision %d for review, leaving %s as it is", is.Revision, was.EvidenceID)
	}
	if gone := was.Findings[document.Secret] - is.Findings[document.Secret]; gone > 0 {
		add("left out", "leave out", "what was masked as %s, on %d of the lines", secret.Masked, gone)
	}
	before, after := spell.Words(old), spell.Words(text)
	if words := lacking(before, after); len(words) > 0 {
		add("left out", "leave out", "%d of the words: %.200s", len(words), strings.Join(words, " "))
	}
	if words := lacking(after, before); len(words) > 0 {
		add("added", "add", "%d of the words: %.200s", len(words), strings.Join(words, " "))
	}
	return steps
}

// lacking gives the words that from has more often than other.
func lacking(from, other []string) []string {
	spare := map[string]int{}
	for _, word := range other {
		spare[word]++
	}
	return slices.DeleteFunc(slices.Clone(from), func(word string) bool {
		spare[word]--
		return spare[word] >= 0
	})
}

// NewGuide is the arguments of add_guide.
type NewGuide struct {
	FileID string `json:"file_id"`

	reading document.Reading
}

var add = tools.Define(tools.Tool[NewGuide, Revision]{
	Name:        "add_guide",
	Description: "Add a guide that every member may read, or a new revision of the one with its name.",
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Changes:     true,
	Prepare:     prepareAdd,
	Run:         runAdd,
	Card:        revisionCard,
})

func prepareAdd(s tools.Settings, in *NewGuide) error {
	if _, err := readText(s.Attachment()); err != nil {
		return err
	}
	in.reading = s.ReadAttachment()
	return nil
}

func runAdd(c *tools.Context, in NewGuide) (Revision, error) {
	c.Foresee(in.reading)
	file, err := c.KeepAttachment(in.FileID)
	if err != nil {
		return Revision{}, err
	}
	known, err := c.DocumentsCalled(file.Name)
	if err != nil {
		return Revision{}, err
	}
	if i := slices.IndexFunc(known, func(d store.Document) bool { return d.ProductID == "" && d.FileID == file.ID }); i >= 0 {
		return Revision{Info: infoOf(c, known[i]), Done: []string{}}, nil
	}
	d, err := c.AddGuide(file)
	return Revision{Info: infoOf(c, d), Done: []string{fmt.Sprint("added revision ", d.Revision)}}, err
}
