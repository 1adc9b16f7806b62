package record

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// An eraser carries out one redaction, and fills in its result.
type eraser struct {
	call    *tools.Context
	request RedactRequest
	result  Redaction
}

func newEraser(c *tools.Context, in RedactRequest) *eraser {
	result := Redaction{
		DryRun:    in.DryRun,
		Rows:      map[string]int{},
		Files:     []string{},
		SendAgain: []string{},
		Remains:   []string{},
	}
	return &eraser{call: c, request: in, result: result}
}

func (e *eraser) run() error {
	erasedBefore, err := e.call.ErasedEvidence()
	if err != nil {
		return err
	}
	if err := e.eraseRequested(); err != nil {
		return err
	}
	return e.askToSendAgain(erasedBefore)
}

func (e *eraser) eraseRequested() error {
	if e.request.EvidenceID != "" {
		return e.eraseEvidence(e.request.EvidenceID)
	}
	text, err := parseText(string(e.call.Attachment()))
	if err != nil {
		return err
	}
	return e.eraseText(text)
}

func (e *eraser) eraseEvidence(id string) error {
	f, err := e.call.AssessmentWithEvidence(id)
	if errors.Is(err, store.ErrNotFound) {
		return tools.Refuse(tools.NotFound, "There is no evidence “%s”.", id)
	}
	if err != nil {
		return err
	}
	e.call.Concerns(f.Product)

	item := f.Assessment.Evidence[indexOfEvidence(f.Assessment, id)]
	if item.File.ID != "" {
		return e.eraseFile(item.File.ID)
	}
	text, err := parseText(item.URL + item.Text)
	if err != nil {
		return err
	}
	return e.eraseText(text.Alone()) // another link may begin with this one
}

func indexOfEvidence(a *rules.Assessment, id string) int {
	return slices.IndexFunc(a.Evidence, func(e rules.Evidence) bool { return rules.Fold(e.ID) == rules.Fold(id) })
}

func parseText(typed string) (redact.Text, error) {
	text, err := redact.New(typed)
	if err != nil {
		return redact.Text{}, tools.Refuse(tools.Invalid, "That cannot be redacted: %v.", err)
	}
	return text, nil
}

func (e *eraser) eraseText(text redact.Text) error {
	if text.In([]byte(e.request.Reason)) {
		return tools.Refuse(tools.Invalid, "The reason has the text in it, and the reason is kept.")
	}
	if err := checkNoStake(e.call, text); err != nil {
		return err
	}
	remains, err := checkIdentifiers(e.call, text)
	if err != nil {
		return err
	}
	e.result.Remains = tools.OrEmpty(remains)

	if err := e.eraseFilesWith(text); err != nil {
		return err
	}
	rows, err := redactRows(e.call, text)
	if err != nil {
		return err
	}
	e.result.Rows = rows
	return e.listUnread()
}

func (e *eraser) listUnread() error {
	for _, shelf := range []store.Shelf{store.Guides, store.AllEvidence} {
		unread, err := e.call.UnreadDocuments(shelf)
		if err != nil {
			return err
		}
		for _, d := range unread {
			e.result.Unread = append(e.result.Unread, cmp.Or(d.EvidenceID, d.Name))
		}
	}
	return nil
}

// isInExtracted looks for the text in what was taken out of a PDF, Word or draw.io file.
func (e *eraser) isInExtracted(fileID string, text redact.Text) (bool, error) {
	extracted, err := e.call.FileText(fileID)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	// A page may break a long key over two lines.
	unwrapped := strings.ReplaceAll(extracted, "\n", "")
	return text.In([]byte(extracted)) || text.In([]byte(unwrapped)), nil
}

func (e *eraser) eraseFilesWith(text redact.Text) error {
	return eachBatchOfFiles(e.call.Tx, func(files []storedFile) error {
		hasText, err := store.Gather(e.call.Tx, files, func(file storedFile) (bool, error) { return e.has(file, text) })
		if err != nil {
			return err
		}
		for i, file := range files {
			if !hasText[i] {
				continue
			}
			if err := e.eraseFile(file.ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// has looks for the text in a file, in what was taken out of it, and in what is packed in it.
func (e *eraser) has(file storedFile, text redact.Text) (bool, error) {
	if file.isErased {
		return false, nil
	}
	isExtracted, err := e.isInExtracted(file.ID, text)
	if err != nil {
		return false, err
	}
	return isExtracted || text.In(file.content) || sbom.AnyUnpacked(file.content, text.In), nil
}

func (e *eraser) eraseFile(id string) error {
	uses, err := e.call.UsesOfFile(id)
	if err != nil {
		return err
	}
	e.result.Files = append(e.result.Files, uses...)

	// An SBOM's components are kept. If they were not, erasing its file would clear its findings.
	_, err = e.call.SBOMFile(id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	isSBOM := err == nil
	if isSBOM && !slices.Contains(e.result.Remains, "components") {
		e.result.Remains = append(e.result.Remains, "components")
	}
	return e.call.EraseFile(id)
}
