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
}

// Preview implements [tools.Previewer].
func (r Revision) Preview() []string {
	if len(r.Done) == 0 {
		return nil
	}
	return append([]string{r.Name}, r.Done...)
}

func edit(resubmit Resubmit) tools.Tool {
	return tools.New(tools.Spec{
		Name:        Edit,
		Cues:        editCues,
		Class:       tools.Write,
		Sensitive:   true,
		OnlyAdds:    true,
		Description: "Add a new revision of a document. Of evidence it is a new submission for review, and what was accepted stays as it is.",
	}, func(c *tools.Call, in Rewrite) (Revision, error) {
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
		next, err := revise(c, d, file, resubmit)
		if err != nil || next.Number == d.Number {
			return out, err
		}
		shown, err := c.DocumentText(next)
		return Revision{Info: infoOf(c, next), Done: describe(d, next, old, shown)}, err
	})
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

func revise(c *tools.Call, d store.Document, file rules.File, resubmit Resubmit) (store.Document, error) {
	if d.ProductID == "" {
		return c.AddGuide(file)
	}
	id, err := resubmit(c, d.EvidenceID, file)
	if err != nil {
		return d, err
	}
	return c.EvidenceDocument(id)
}

// describe tells whoever confirms a rewrite how much it changes, since a model may drop or invent words unnoticed.
func describe(was, is store.Document, old, text string) []string {
	done := []string{fmt.Sprintf("added revision %d after revision %d", is.Revision, was.Revision)}
	if is.ProductID != "" {
		done[0] = fmt.Sprintf("submitted revision %d for review, leaving %s as it is", is.Revision, was.EvidenceID)
	}
	if gone := was.Findings[document.Secret] - is.Findings[document.Secret]; gone > 0 {
		done = append(done, fmt.Sprintf("left out what was masked as %s, on %d of the lines", secret.Masked, gone))
	}
	before, after := spell.Words(old), spell.Words(text)
	for _, change := range []struct {
		verb  string
		words []string
	}{{"left out", lacking(before, after)}, {"added", lacking(after, before)}} {
		if n := len(change.words); n > 0 {
			done = append(done, fmt.Sprintf("%s %d of the words: %.200s", change.verb, n, strings.Join(change.words, " ")))
		}
	}
	return done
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
}

type readGuide struct {
	NewGuide
	document.Reading
}

var add = tools.NewPrepared(tools.Spec{
	Name:        Add,
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Changes:     true,
	Description: "Add a guide that every member may read, or a new revision of the one with its name.",
}, func(s tools.Settings, in NewGuide) (readGuide, error) {
	_, err := readText(s.Attachment())
	return readGuide{in, s.ReadAttachment()}, err
}, func(c *tools.Call, in readGuide) (Revision, error) {
	c.Foresee(in.Reading)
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
})
