package store

import "prodsec/rules"

// AddFile stores content, unless a file with that id is stored already.
func (tx *Tx) AddFile(f rules.File, content []byte, by rules.Person) error {
	return wrap("add file", tx.exec(`INSERT INTO files (id, name, size, sha256, uploaded_by, uploaded_at, content)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`, f.ID, f.Name, f.Size, f.SHA256, asJSON(&by), at(tx.Now), content))
}

// FileContent returns a file's bytes.
func (tx *Tx) FileContent(id string) (content []byte, err error) {
	err = tx.one(`SELECT content FROM files WHERE id = $1`, list(id), &content)
	return content, wrap("load file", err)
}
