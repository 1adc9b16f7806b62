package intake

import (
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/sbom"
	"prodsec/rules/signal"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/extract"
)

// MaxFileSize is the size of the largest file that answers are suggested from.
const MaxFileSize = sbom.MaxSize

// FileRequest is the arguments of suggest_from_file.
type FileRequest struct {
	FileID string `json:"file_id"`

	reading Reading
}

// A Reading is what one file suggests.
type Reading struct {
	File        string            `json:"file"`
	Suggestions []clue.Suggestion `json:"suggestions"`
	// Problem says what is unread, and why.
	Problem string `json:"problem,omitempty"`

	// text is a document's, for the model. left are the questions to which it has suggested nothing.
	text document.Text
	left []rules.Question
}

var suggestFromFile = tools.Define(tools.Tool[FileRequest, Reading]{
	Name:        "suggest_from_file",
	Description: "The intake answers that a design document or an SBOM suggests. Nothing is stored.",
	Class:       tools.Direct,
	Prepare:     readFile,
	Run:         func(_ *tools.Context, in FileRequest) (Reading, error) { return in.reading, nil },
	Card:        readingCard,
})

// FileCall returns the request whose result is the [Reading] of the file that is attached to its call.
func FileCall(attachmentID string) card.Request {
	return card.NewRequest(suggestFromFile.Name, FileRequest{FileID: attachmentID})
}

func readFile(s tools.Settings, in *FileRequest) error {
	file, err := s.AttachedFile(in.FileID)
	if err != nil {
		return err
	}
	in.reading = Read(s.Policy, file.Name, s.Attachment())
	return nil
}

// Read takes a file as an SBOM if it is one, and otherwise as a document.
func Read(p *rules.Policy, name string, content []byte) Reading {
	r := Reading{File: name, Suggestions: []clue.Suggestion{}}
	var clues []rules.Clue
	if listed, isSBOM := asSBOM(name, content); isSBOM {
		clues = signal.InSBOM(p, listed)
		signal.Respell(clues, content)
	} else {
		read := extract.Read(name, content)
		clues = signal.InDocument(p, read.Quotable())
		r.Problem = read.Problem()
		r.text = withoutInstructions(read)
	}

	for _, q := range clue.Unanswered(p, nil) {
		if found := rules.CluesOn(clues, q.Field); len(found) > 0 {
			r.Suggestions = append(r.Suggestions, clue.Suggest(q, clue.Cite(name, found[0])))
		} else {
			r.left = append(r.left, q)
		}
	}
	return r
}

func asSBOM(name string, content []byte) (sbom.Document, bool) {
	if document.FormatOf(name, content) != "" {
		return sbom.Document{}, false
	}
	listed, err := sbom.Read(content)
	return listed, err == nil
}

// withoutInstructions empties the lines that the scan found to be meant for a model.
func withoutInstructions(read document.Reading) document.Text {
	text := read.Quotable()
	lines := strings.Split(text.Body, "\n")
	for _, f := range read.Findings {
		if f.Kind == document.Instruction && f.Line <= len(lines) {
			lines[f.Line-1] = ""
		}
	}
	text.Body = strings.Join(lines, "\n")
	return text
}

func readingCard(_ card.Layout, r Reading) card.Card {
	c := card.Card{Title: card.Join("Suggested answers", r.File), Footer: card.Text{card.Plain(onlyYes)}}
	c.Add("", card.Lines(r.Suggestions, clue.Suggestion.Line)...)
	if len(r.Suggestions) == 0 {
		c.Add("", card.PlainLine("I found nothing in it that answers a question."))
	}
	if r.Problem != "" {
		c.Add("", card.WarningLine(r.Problem))
	}
	return c
}
