package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
)

// A Token lets a program act over HTTP, for a person or as one product's pipeline. Only its secret's hash is stored.
type Token struct {
	ID     string       `json:"token_id"`
	Person rules.Person `json:"person"`
	// ProductID is set for a pipeline's token. Person then only names the pipeline.
	ProductID string    `json:"product_id,omitempty"`
	Scope     Scope     `json:"scope"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// A Scope says whether a token may change anything.
type Scope string

// The scopes.
const (
	ReadScope  Scope = "read"
	WriteScope Scope = "write"
)

// IsLive reports whether the token is neither revoked nor expired.
func (t Token) IsLive(now time.Time) bool { return t.RevokedAt.IsZero() && now.Before(t.ExpiresAt) }

// hashOfSecret needs no salt and no slow hash, because a secret has 130 random bits.
func hashOfSecret(secret string) string { return sha256Hex([]byte(secret)) }

// AddToken stores t, gives it its id, and returns its secret.
func (tx *Tx) AddToken(t *Token) (string, error) {
	id, _, err := tx.nextID("TOK")
	if err != nil {
		return "", err
	}
	t.ID = id

	const insert = `
		INSERT INTO tokens (id, hash, person, product_id, scope, created_at, expires_at, revoked_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 0)`
	secret := "prodsec_" + rand.Text()
	err = tx.exec(insert,
		id, hashOfSecret(secret), asJSON(&t.Person), t.ProductID, t.Scope, at(t.CreatedAt), at(t.ExpiresAt))
	if err != nil {
		return "", fmt.Errorf("add token: %w", err)
	}
	return secret, nil
}

const (
	tokenColumns = `id, person, product_id, scope, created_at, expires_at, revoked_at`
	selectTokens = `SELECT ` + tokenColumns + ` FROM tokens`
)

func (t *Token) columns() []any {
	return list(
		&t.ID, asJSON(&t.Person), &t.ProductID, &t.Scope,
		millis{&t.CreatedAt}, millis{&t.ExpiresAt}, millis{&t.RevokedAt})
}

// A tokenLookup is the tokens that some requests have sent, by the hashes of their secrets.
type tokenLookup struct {
	hashes []string
	found  map[string][]Token
}

// TokenWith finds the token that has this secret, live or not. Calls that arrive together share one read. That begins
// after the last of them, so it sees every revocation that came before any.
func (db *DB) TokenWith(ctx context.Context, secret string) (Token, error) {
	hash := hashOfSecret(secret)
	add := func(l *tokenLookup) {
		if !slices.Contains(l.hashes, hash) {
			l.hashes = append(l.hashes, hash)
		}
	}
	lookup, err := db.tokenLookups.share(ctx, add, db.findTokens)
	if err != nil {
		return Token{}, fmt.Errorf("find token: %w", err)
	}
	if len(lookup.found[hash]) == 0 {
		return Token{}, fmt.Errorf("find token: %w", ErrNotFound)
	}
	return lookup.found[hash][0], nil
}

// tokenLookupTimeout keeps one silent connection from holding up every later request.
const tokenLookupTimeout = 5 * time.Second

func (db *DB) findTokens(ctx context.Context, l *tokenLookup) error {
	ctx, cancel := context.WithTimeout(ctx, tokenLookupTimeout)
	defer cancel()
	return db.Read(ctx, func(tx *Tx) (err error) {
		var t Token
		hashes := tx.setOf(l.hashes)
		query := `SELECT hash, ` + tokenColumns + ` FROM tokens WHERE ` + hashes.has("hash")
		l.found, err = queryGroups(tx, query, hashes, &t, t.columns()...)
		return err
	})
}

// Tokens lists every token, oldest first.
func (tx *Tx) Tokens() ([]Token, error) {
	all, err := queryRows(tx, (*Token).columns, selectTokens+` ORDER BY length(id), id`)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	return all, nil
}

// RevokeToken ends a token, unless it has been revoked already, and returns it.
func (tx *Tx) RevokeToken(id string) (Token, error) {
	const update = `UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at = 0`
	id = canonicalID(id)
	if err := tx.exec(update, id, at(tx.Now)); err != nil {
		return Token{}, fmt.Errorf("revoke token: %w", err)
	}
	var t Token
	if err := tx.one(selectTokens+` WHERE id = $1`, list(id), t.columns()...); err != nil {
		return Token{}, fmt.Errorf("revoke token: %w", err)
	}
	return t, nil
}
