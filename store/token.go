package store

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"

	"prodsec/rules"
)

// A Token lets a program act for a person over HTTP. Only its secret's hash is stored.
type Token struct {
	ID        string       `json:"token_id"`
	Person    rules.Person `json:"person"`
	Scope     Scope        `json:"scope"`
	CreatedAt time.Time    `json:"created_at"`
	ExpiresAt time.Time    `json:"expires_at"`
	RevokedAt time.Time    `json:"revoked_at,omitzero"`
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

// A secret has 130 random bits, so a quick hash with no salt is enough.
func hashOfSecret(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// AddToken stores t, gives it its id, and returns its secret.
func (tx *Tx) AddToken(t *Token) (secret string, err error) {
	if t.ID, _, err = tx.nextID("TOK"); err != nil {
		return "", err
	}
	secret = "prodsec_" + rand.Text()
	return secret, wrap("add token", tx.exec(`INSERT INTO tokens (id, hash, person, scope, created_at, expires_at, revoked_at) VALUES ($1, $2, $3, $4, $5, $6, 0)`,
		t.ID, hashOfSecret(secret), asJSON(&t.Person), t.Scope, at(t.CreatedAt), at(t.ExpiresAt)))
}

const selectTokens = `SELECT id, person, scope, created_at, expires_at, revoked_at FROM tokens`

func (t *Token) fields() []any {
	return list(&t.ID, asJSON(&t.Person), &t.Scope, millis{&t.CreatedAt}, millis{&t.ExpiresAt}, millis{&t.RevokedAt})
}

// TokenWith finds the token that has this secret, live or not.
func (tx *Tx) TokenWith(secret string) (t Token, err error) {
	err = tx.one(selectTokens+` WHERE hash = $1`, list(hashOfSecret(secret)), t.fields()...)
	return t, wrap("find token", err)
}

// Tokens lists them all, oldest first.
func (tx *Tx) Tokens() (all []Token, err error) {
	var t Token
	err = tx.each(selectTokens+` ORDER BY length(id), id`, nil, t.fields(), func() { all = append(all, t) })
	return all, wrap("list tokens", err)
}

// RevokeToken ends a token, unless it has been revoked already, and returns it.
func (tx *Tx) RevokeToken(id string) (t Token, err error) {
	if err = tx.exec(`UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at = 0`, canonicalID(id), at(tx.Now)); err == nil {
		err = tx.one(selectTokens+` WHERE id = $1`, list(canonicalID(id)), t.fields()...)
	}
	return t, wrap("revoke token", err)
}
