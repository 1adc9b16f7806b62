package store

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/search"
)

// A Document is one revision of a guide, or a piece of evidence that is text or has text in it.
type Document struct {
	Number int
	// ProductID and the evidence's fields are empty for a guide.
	ProductID, Name          string
	EvidenceID, EvidenceType string
	Review                   rules.Review
	Revision                 int
	Latest                   bool
	AddedAt                  time.Time
	Findings                 document.Counts
	// FileID is empty for evidence that was typed.
	FileID string
	// Pages and Coverage are set if the text was extracted from the file.
	Pages    document.Pages
	Coverage document.Coverage
}

// FullName is a guide's name, or a product's id, a slash and its document's name.
func (d Document) FullName() string {
	if d.ProductID == "" {
		return d.Name
	}
	return d.ProductID + "/" + d.Name
}

func (d Document) shelf() Shelf {
	if d.ProductID == "" {
		return Guides
	}
	return EvidenceOf(d.ProductID)
}

const selectDocuments = `
	SELECT
		d.number, d.product_id, d.name, d.revision, d.latest, d.added_at, d.findings,
		coalesce(d.file_id, ''), coalesce(e.id, ''), coalesce(e.type, ''), coalesce(e.review, ''),
		coalesce(t.format, ''), coalesce(t.gap, ''), coalesce(t.partly, FALSE),
		coalesce(t.unread_pages, 'null'), coalesce(t.pages, 'null')
	FROM documents d
	LEFT JOIN evidence e ON e.id = d.evidence_id
	LEFT JOIN file_texts t ON t.file_id = d.file_id`

func documentColumns(d *Document) []any {
	return list(
		&d.Number, &d.ProductID, &d.Name, &d.Revision, &d.Latest, millis{&d.AddedAt}, asJSON(&d.Findings),
		&d.FileID, &d.EvidenceID, &d.EvidenceType, &d.Review,
		&d.Coverage.Format, &d.Coverage.Gap, &d.Coverage.Partly,
		asJSON(&d.Coverage.UnreadPages), asJSON(&d.Pages))
}

func (tx *Tx) documents(where string, args ...any) ([]Document, error) {
	all, err := queryRows(tx, documentColumns, selectDocuments+` WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("load documents: %w", err)
	}
	return all, nil
}

func (tx *Tx) document(where string, args ...any) (Document, error) {
	found, err := tx.documents(where, args...)
	if err != nil {
		return Document{}, err
	}
	if len(found) == 0 {
		return Document{}, ErrNotFound
	}
	return found[0], nil
}

// Document loads a document by the number that a search returned.
func (tx *Tx) Document(number int) (Document, error) { return tx.document(`d.number = $1`, number) }

// EvidenceDocument loads the document of a piece of evidence. It returns [ErrNotFound] if that is not text.
func (tx *Tx) EvidenceDocument(evidenceID string) (Document, error) {
	return tx.document(`d.evidence_id = $1`, canonicalID(evidenceID))
}

// DocumentsByName returns the latest revision of each document with this name, guides first.
// The name may lack its .md or .txt extension.
func (tx *Tx) DocumentsByName(name string) ([]Document, error) {
	const where = `d.name_key IN ($1, $2, $3) AND d.latest ORDER BY d.product_id, d.name_key`
	key := rules.Fold(name)
	return tx.documents(where, key, key+".md", key+".txt")
}

// onShelf takes the arguments that [Shelf.productIDRange] returns.
const onShelf = `d.latest AND d.product_id BETWEEN $1 AND $2`

// DocumentsOn lists the latest revisions on a shelf, by name.
func (tx *Tx) DocumentsOn(shelf Shelf) ([]Document, error) {
	return tx.documents(onShelf+` ORDER BY d.product_id, d.name_key`, shelf.productIDRange()...)
}

// WithoutEmptyShelves leaves out each shelf of one product's evidence that has no latest revision on it.
func (tx *Tx) WithoutEmptyShelves(shelves []Shelf) ([]Shelf, error) {
	isFilled := map[Shelf]bool{Guides: true, AllEvidence: true}
	var ids []string
	for _, shelf := range shelves {
		if !isFilled[shelf] {
			ids = append(ids, shelf.productID())
		}
	}
	if len(ids) == 0 {
		return shelves, nil
	}

	var id string
	query := `SELECT product_id FROM documents WHERE latest AND ` + tx.isOneOf(`product_id`, `$1`)
	if err := tx.each(query, list(tx.asList(ids)), list(&id), func() { isFilled[EvidenceOf(id)] = true }); err != nil {
		return nil, fmt.Errorf("find documents: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(shelves), func(s Shelf) bool { return !isFilled[s] }), nil
}

// SearchDocuments ranks the latest revisions on the shelves for the terms. It also counts the documents searched.
func (tx *Tx) SearchDocuments(terms []string, shelves []Shelf) (ranked []search.Hit, searched int, err error) {
	err = Together(tx, shelves, func(shelf Shelf) error {
		n, err := queryValue[int](tx, `SELECT count(*) FROM documents d WHERE `+onShelf, shelf.productIDRange()...)
		searched += n
		return err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("count documents: %w", err)
	}
	ranked, err = tx.rank(terms, shelves, searched)
	if err != nil {
		return nil, 0, err
	}
	return ranked, searched, nil
}

// DocumentText returns the text that is safe to show, as [document.Read] made it.
// It is empty once the document's file has been erased.
func (tx *Tx) DocumentText(d Document) (string, error) {
	text, err := queryValue[string](tx, `SELECT text FROM documents WHERE number = $1`, d.Number)
	if err != nil {
		return "", fmt.Errorf("load %s: %w", d.FullName(), err)
	}
	return text, nil
}

// EvidenceText returns what a piece of evidence says. If that is a link, or is unread, the result says why.
func (tx *Tx) EvidenceText(evidenceID string) (document.Text, error) {
	d, err := tx.EvidenceDocument(evidenceID)
	if errors.Is(err, ErrNotFound) {
		return document.Text{Coverage: document.Coverage{Gap: document.Unsupported}}, nil
	}
	if err != nil {
		return document.Text{}, err
	}
	safe, err := tx.DocumentText(d)
	if err != nil {
		return document.Text{}, err
	}

	if d.Coverage.IsUnread() {
		return document.Text{Name: d.Name, Coverage: d.Coverage}, nil
	}
	if safe == "" { // only the source can tell an erased document from one that shows nothing
		_, err := tx.DocumentSource(d)
		if errors.Is(err, ErrErased) {
			return document.Text{Name: d.Name, Coverage: document.Coverage{Gap: document.Erased}}, nil
		}
		if err != nil {
			return document.Text{}, err
		}
	}
	return document.NewText(d.Name, safe, d.Pages, d.Coverage), nil
}

// DocumentSource returns the document as it was written, with its secrets, or [ErrErased].
func (tx *Tx) DocumentSource(d Document) (string, error) {
	extracted, err := tx.FileText(d.FileID)
	if !errors.Is(err, ErrNotFound) {
		return extracted, err
	}

	var content []byte
	if d.FileID != "" {
		content, err = tx.FileContent(d.FileID)
	} else {
		content, err = queryValue[[]byte](tx, `SELECT text FROM evidence WHERE id = $1`, d.EvidenceID)
	}
	if err != nil {
		return "", err
	}
	return document.Decode(content)
}
