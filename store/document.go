package store

import (
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/search"
)

// A Document is one revision of a guide, or a piece of evidence that is text.
type Document struct {
	Number int
	// ProductID, and what is said of the evidence, are empty for a guide.
	ProductID, Name          string
	EvidenceID, EvidenceType string
	Review                   rules.Review
	Revision                 int
	Latest                   bool
	AddedAt                  time.Time
	Findings                 document.Counts
	// FileID is empty for evidence that was typed.
	FileID string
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

func (tx *Tx) documents(where string, args ...any) (all []Document, err error) {
	var d Document
	err = tx.each(`SELECT d.number, d.product_id, d.name, d.revision, d.latest, d.added_at, d.findings, coalesce(d.file_id, ''),
			coalesce(e.id, ''), coalesce(e.type, ''), coalesce(e.review, '')
		FROM documents d LEFT JOIN evidence e ON e.id = d.evidence_id WHERE `+where, args,
		list(&d.Number, &d.ProductID, &d.Name, &d.Revision, &d.Latest, millis{&d.AddedAt}, asJSON(&d.Findings), &d.FileID, &d.EvidenceID, &d.EvidenceType, &d.Review),
		func() { all = append(all, d) })
	return all, wrap("load documents", err)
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

// Document loads the one that a search has named.
func (tx *Tx) Document(number int) (Document, error) { return tx.document(`d.number = $1`, number) }

// EvidenceDocument returns [ErrNotFound] for evidence that is not text.
func (tx *Tx) EvidenceDocument(evidenceID string) (Document, error) {
	return tx.document(`d.evidence_id = $1`, canonicalID(evidenceID))
}

// DocumentsCalled returns the latest revision of each document with this name, which may lack a usual ending. Guides come first.
func (tx *Tx) DocumentsCalled(name string) ([]Document, error) {
	key := rules.Fold(name)
	return tx.documents(`d.name_key IN ($1, $2, $3) AND d.latest ORDER BY d.product_id, d.name_key`, key, key+".md", key+".txt")
}

const onShelf = `d.latest AND d.product_id BETWEEN $1 AND $2`

// productIDs bound those of the shelf's documents.
func (s Shelf) productIDs() []any {
	if s == AllEvidence {
		return list("\x01", "\U0010ffff")
	}
	return list(s.first[1:], s.last[1:])
}

// DocumentsOn lists the latest revisions on a shelf, by name.
func (tx *Tx) DocumentsOn(shelf Shelf) ([]Document, error) {
	return tx.documents(onShelf+` ORDER BY d.product_id, d.name_key`, shelf.productIDs()...)
}

// SearchDocuments ranks the latest revisions on the shelves for the terms, and counts those that there are.
func (tx *Tx) SearchDocuments(terms []string, shelves []Shelf) (ranked []search.Hit, searched int, err error) {
	for _, shelf := range shelves {
		var n int
		if err := tx.one(`SELECT count(*) FROM documents d WHERE `+onShelf, shelf.productIDs(), &n); err != nil {
			return nil, 0, wrap("count documents", err)
		}
		searched += n
	}
	ranked, err = tx.rank(terms, shelves, searched)
	return ranked, searched, err
}

// DocumentText is the document as [document.Scan] made it fit to show. It is empty once its file has been erased.
func (tx *Tx) DocumentText(d Document) (text string, err error) {
	err = tx.one(`SELECT text FROM documents WHERE number = $1`, list(d.Number), &text)
	return text, wrap("load "+d.FullName(), err)
}

// DocumentSource is the document as it was written, with its secrets, or [ErrErased].
func (tx *Tx) DocumentSource(d Document) (string, error) {
	var (
		content []byte
		err     error
	)
	if d.FileID != "" {
		content, err = tx.FileContent(d.FileID)
	} else {
		err = tx.one(`SELECT text FROM evidence WHERE id = $1`, list(d.EvidenceID), &content)
	}
	if err != nil {
		return "", err
	}
	return document.Decode(content)
}

// AddGuide makes a stored file, which must be text, the latest revision of the guide with its name.
func (tx *Tx) AddGuide(f rules.File) (Document, error) {
	return tx.addDocument(Document{Name: f.Name, FileID: f.ID, AddedAt: tx.Now})
}

// shelveEvidence makes a document of stored evidence, if it is text.
func (tx *Tx) shelveEvidence(id string) error {
	d := Document{EvidenceID: id}
	err := tx.one(`SELECT a.product_id, e.type, e.submitted_at, coalesce(f.name, e.type || '.md'), coalesce(f.id, '')
		FROM evidence e JOIN assessments a ON a.id = e.assessment_id LEFT JOIN files f ON f.id = e.file_id
		WHERE e.id = $1 AND (e.text <> '' OR f.size <= $2) AND e.type <> $3`, list(id, document.MaxSize, rules.CredentialsType),
		&d.ProductID, &d.EvidenceType, millis{&d.AddedAt}, &d.Name, &d.FileID)
	if err == nil {
		_, err = tx.addDocument(d)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrErased) || errors.Is(err, document.ErrNotText) {
		return nil
	}
	return err
}

func (tx *Tx) addDocument(d Document) (Document, error) {
	source, err := tx.DocumentSource(d)
	if err != nil {
		return d, err
	}
	last, err := tx.document(`d.name_key = $1 AND d.product_id = $2 AND d.latest AND coalesce(e.type, '') = $3`, rules.Fold(d.Name), d.ProductID, d.EvidenceType)
	if err == nil {
		err = errors.Join(tx.exec(`UPDATE documents SET latest = FALSE WHERE number = $1`, last.Number), tx.index(last.Number, last.shelf(), nil))
	}
	if err == nil || errors.Is(err, ErrNotFound) {
		d.Number, err = tx.nextItem()
	}
	if d.Revision, d.Latest = last.Revision+1, true; err == nil {
		err = tx.exec(`INSERT INTO documents (number, product_id, name, name_key, revision, latest, evidence_id, file_id, added_at, findings, text)
			VALUES ($1, $2, $3, $4, $5, TRUE, nullif($6, ''), nullif($7, ''), $8, '{}', '')`,
			d.Number, d.ProductID, d.Name, rules.Fold(d.Name), d.Revision, d.EvidenceID, d.FileID, at(d.AddedAt))
	}
	if err == nil {
		err = tx.derive(&d, source)
	}
	return d, wrap("add "+d.FullName(), err)
}

// Foresee hands over a reading that was made before the transaction began, so that adding that document does not hold the writer up.
func (tx *Tx) Foresee(r document.Reading) { tx.foreseen = r }

// derive stores what follows from a document's source.
func (tx *Tx) derive(d *Document, source string) error {
	scanned := tx.foreseen
	if scanned.Name != d.Name || scanned.Source != source {
		scanned = document.Read(d.Name, source)
	}
	d.Findings = scanned.Counts()
	err := tx.exec(`UPDATE documents SET findings = $2, text = $3 WHERE number = $1`, d.Number, asJSON(&d.Findings), scanned.Text)
	// What programs write for each other has tools of its own, and would swamp a search.
	if err != nil || !d.Latest || d.EvidenceType == rules.SBOMType || d.EvidenceType == rules.VEXType {
		return err
	}
	return tx.index(d.Number, d.shelf(), scanned.Weights)
}

// deriveAgain is for the documents whose source or name has been redacted.
func (tx *Tx) deriveAgain(where string, args ...any) error {
	changed, err := tx.documents(where, args...)
	for i := 0; i < len(changed) && err == nil; i++ {
		var source string
		if source, err = tx.DocumentSource(changed[i]); err == nil || errors.Is(err, ErrErased) {
			err = tx.derive(&changed[i], source)
		}
	}
	return err
}

func (tx *Tx) shelveEarlierEvidence() error {
	var (
		ids []string
		id  string
	)
	err := tx.each(`SELECT id FROM evidence WHERE url = '' ORDER BY number`, nil, list(&id), func() { ids = append(ids, id) })
	for i := 0; i < len(ids) && err == nil; i++ {
		err = tx.shelveEvidence(ids[i])
	}
	return err
}
