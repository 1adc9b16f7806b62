package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// UseFindingsSecret makes [Tx.FindingsSecret] return secret, and need no file. An empty one changes nothing.
func (db *DB) UseFindingsSecret(secret string) {
	db.secretMu.Lock()
	defer db.secretMu.Unlock()
	if secret != "" {
		db.secret = []byte(secret)
	}
}

// FindingsSecret returns the secret with which findings' keys are sealed. It is kept out of the database and its
// backups, in a file that is made when it is first needed. Only a write transaction may call it, so that two
// processes cannot both make the file.
func (tx *Tx) FindingsSecret() ([]byte, error) {
	db := tx.db
	db.secretMu.Lock()
	defer db.secretMu.Unlock()
	if db.secret != nil {
		return db.secret, nil
	}

	path, err := db.secretPath()
	if err != nil {
		return nil, fmt.Errorf("find a place for the findings' key: %w", err)
	}
	secret, err := readOrMakeSecret(path)
	if err != nil {
		return nil, fmt.Errorf("load the findings' key: %w", err)
	}
	db.secret = secret
	return secret, nil
}

func (db *DB) secretPath() (string, error) {
	if !db.postgres {
		return db.path + ".key", nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(folder, "prodsec", "findings.key"), nil
}

func readOrMakeSecret(path string) ([]byte, error) {
	secret, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if secret = bytes.TrimSpace(secret); len(secret) > 0 {
		return secret, nil
	}

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	made := rand.Text()
	if err := os.WriteFile(path, []byte(made+"\n"), 0o600); err != nil {
		return nil, err
	}
	return []byte(made), nil
}
