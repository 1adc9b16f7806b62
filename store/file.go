package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"prodsec/rules"
)

// ErrErased is returned when a file's content has been redacted.
// An erased file is stored with empty content. No other stored file is empty.
var ErrErased = errors.New("its content has been erased")

// filePartSize is the most that one row holds of a file. The first part is in files, and the others in file_parts.
const filePartSize = 4 << 20

// AddFile stores content, unless a file with that id is stored already.
// It returns [ErrErased] if that file has been erased.
func (tx *Tx) AddFile(f rules.File, content []byte, by rules.Person) error {
	return tx.AddFileFrom(f, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), by)
}

// AddFileFrom is [Tx.AddFile] for content that need not be in memory.
func (tx *Tx) AddFileFrom(f rules.File, content *io.SectionReader, by rules.Person) error {
	const insert = `
		INSERT INTO files (id, name, size, sha256, uploaded_by, uploaded_at, content)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT DO NOTHING`
	first, err := readPart(content, 0)
	if err != nil {
		return fmt.Errorf("add file: %w", err)
	}
	added, err := tx.change(insert, f.ID, f.Name, f.Size, f.SHA256, asJSON(&by), at(tx.Now), first)
	if err != nil {
		return fmt.Errorf("add file: %w", err)
	}
	if !added {
		if err := tx.checkNotErased(f.ID); err != nil {
			return fmt.Errorf("add file: %w", err)
		}
		return nil
	}

	const insertPart = `INSERT INTO file_parts (file_id, position, content) VALUES ($1, $2, $3)`
	for position := int64(len(first)); position < content.Size(); position += filePartSize {
		part, err := readPart(content, position)
		if err != nil {
			return fmt.Errorf("add file: %w", err)
		}
		if err := tx.exec(insertPart, f.ID, position, part); err != nil {
			return fmt.Errorf("add file: %w", err)
		}
	}
	tx.seal(FileSeal(f.ID), f.SHA256)
	return nil
}

func readPart(content *io.SectionReader, position int64) ([]byte, error) {
	part := make([]byte, min(content.Size()-position, filePartSize))
	_, err := io.ReadFull(io.NewSectionReader(content, position, filePartSize), part)
	return part, err
}

func (tx *Tx) checkNotErased(fileID string) error {
	size, err := queryValue[int](tx, `SELECT length(content) FROM files WHERE id = $1`, fileID)
	if err != nil {
		return err
	}
	if size == 0 {
		return ErrErased
	}
	return nil
}

// FileContent returns a file's bytes, or [ErrErased].
func (tx *Tx) FileContent(id string) ([]byte, error) {
	content, err := queryValue[[]byte](tx, `SELECT content FROM files WHERE id = $1`, id)
	if err != nil {
		return nil, fmt.Errorf("load file: %w", err)
	}
	if len(content) == 0 {
		return nil, fmt.Errorf("load file: %w", ErrErased)
	}
	if len(content) != filePartSize { // only a full first part is followed by others
		return content, nil
	}

	rest, err := queryValue[int](tx, `SELECT coalesce(sum(length(content)), 0) FROM file_parts WHERE file_id = $1`, id)
	if err != nil {
		return nil, fmt.Errorf("load file: %w", err)
	}
	content = slices.Grow(content, rest)

	var part []byte
	addPart := func() { content = append(content, part...) }
	if err := tx.each(selectFileParts, list(id), list(&part), addPart); err != nil {
		return nil, fmt.Errorf("load file: %w", err)
	}
	return content, nil
}

// EachFilePart visits a file's content in order, without holding all of it. An erased file has one empty part.
func (tx *Tx) EachFilePart(id string, visit func([]byte)) error {
	var part []byte
	for _, query := range []string{`SELECT content FROM files WHERE id = $1`, selectFileParts} {
		if err := tx.each(query, list(id), list(&part), func() { visit(part) }); err != nil {
			return fmt.Errorf("load file: %w", err)
		}
	}
	return nil
}

const selectFileParts = `SELECT content FROM file_parts WHERE file_id = $1 ORDER BY position`

// Files describes every stored file, oldest first.
func (tx *Tx) Files() ([]rules.File, error) {
	columns := func(f *rules.File) []any { return list(&f.ID, &f.Name, &f.Size, &f.SHA256) }
	all, err := queryRows(tx, columns, `SELECT id, name, size, sha256 FROM files ORDER BY uploaded_at, id`)
	if err != nil {
		return nil, fmt.Errorf("list files: %w", err)
	}
	return all, nil
}

// UsesOfFile lists the ids of the evidence, and the names of the guides, that use a file.
func (tx *Tx) UsesOfFile(fileID string) ([]string, error) {
	const query = `
		SELECT id FROM evidence WHERE file_id = $1
		UNION
		SELECT name FROM documents WHERE file_id = $1 AND product_id = ''
		ORDER BY 1`
	uses, err := queryColumn[string](tx, query, fileID)
	if err != nil {
		return nil, fmt.Errorf("find a file's uses: %w", err)
	}
	return uses, nil
}

// EraseFile deletes a file's content and what was read from it. It keeps the name, the hash and an SBOM's components.
func (tx *Tx) EraseFile(id string) error {
	tx.seal(FileSeal(id), Erased)
	if err := tx.exec(`UPDATE files SET content = $2 WHERE id = $1`, id, []byte{}); err != nil {
		return fmt.Errorf("erase file: %w", err)
	}
	statements := []string{
		`DELETE FROM file_parts WHERE file_id = $1`,
		`UPDATE sbom_files SET subject = 'null' WHERE file_id = $1`,
		`DELETE FROM vex_files WHERE file_id = $1`,
		`UPDATE file_texts SET gap = 'erased', partly = FALSE, unread_pages = 'null', pages = 'null', source = ''
			WHERE file_id = $1`,
	}
	for _, statement := range statements {
		if err := tx.exec(statement, id); err != nil {
			return fmt.Errorf("erase file: %w", err)
		}
	}
	if err := tx.rescanDocuments(`d.file_id = $1`, id); err != nil {
		return fmt.Errorf("erase file: %w", err)
	}
	return nil
}
