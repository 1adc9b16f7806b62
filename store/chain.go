package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// hashOf is the SHA-256 of the texts, each written as a netstring: "abc" is "3:abc,".
// Auditors repeat it from the manual, so it must never change.
func hashOf(texts ...string) string {
	encoded := make([]byte, 0, 512)
	for _, text := range texts {
		encoded = strconv.AppendInt(encoded, int64(len(text)), 10)
		encoded = append(encoded, ':')
		encoded = append(encoded, text...)
		encoded = append(encoded, ',')
	}
	return sha256Hex(encoded)
}

func sha256Hex(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// BodyHash covers what a redaction may change. It is salted, so that what was erased cannot be guessed from it.
func (r AuditRecord) BodyHash() string {
	by := r.Actor
	return hashOf(r.Salt, by.Name, by.Email, by.SlackID, by.Account, r.Operator, r.Tool, r.Arguments, r.Detail)
}

// HashAfter is the hash that r must have if it follows the record whose hash is given.
func (r AuditRecord) HashAfter(previous string) string {
	body := r.RedactedFrom
	if body == "" {
		body = r.BodyHash()
	}
	seq := strconv.Itoa(r.Seq)
	unixMilli := strconv.FormatInt(r.At.UnixMilli(), 10)
	return hashOf(previous, seq, unixMilli, r.Door, r.ProductID, string(r.Outcome), r.Policy, r.Seals, body)
}

// A Head identifies the last record of the log. Its hash depends on every record before it.
type Head struct {
	Seq  int
	Hash string
}

func (h Head) String() string { return fmt.Sprint(h.Seq, "-", h.Hash) }

const selectHead = `SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1`

// Head returns the head of the log, which is zero if the log is empty.
func (tx *Tx) Head() (Head, error) {
	var h Head
	err := tx.one(selectHead, nil, &h.Seq, &h.Hash)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Head{}, fmt.Errorf("find the last audit record: %w", err)
	}
	return h, nil
}

// A Seal is the name under which an audit record holds the hash of something that is stored elsewhere.
type Seal string

// FileSeal names a stored file. Its value is the content's SHA-256, [Erased] or [Pruned].
func FileSeal(id string) Seal { return Seal("file:" + id) }

// SignOffSeal names a sign-off. Its value is [FrozenSignOff.Hash].
func SignOffSeal(id string) Seal { return Seal("sign-off:" + id) }

// RevocationSeal names a sign-off's revocation. Its value is [FrozenSignOff.RevocationHash].
func RevocationSeal(id string) Seal { return Seal("revocation:" + id) }

// policySeal names a stored policy. Its value is the SHA-256 of its text.
func policySeal(digest string) Seal { return Seal("policy:" + digest) }

// RecordSeal names an audit record that has been redacted. Its value is its new [AuditRecord.BodyHash].
func RecordSeal(seq int) Seal { return Seal("record:" + strconv.Itoa(seq)) }

// Erased is the value of the seal of a file whose content has been redacted.
const Erased = "erased"

// Pruned is the value of the seal of a file that was superseded, and has been deleted.
const Pruned = "pruned"

// seal adds a seal to the transaction's next audit record.
func (tx *Tx) seal(name Seal, value string) {
	if tx.seals == nil {
		tx.seals = map[Seal]string{}
	}
	tx.seals[name] = value
}

// takeSeals encodes the transaction's seals, and clears them.
func (tx *Tx) takeSeals() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(tx.seals)) {
		pairs = append(pairs, string(name)+"="+tx.seals[name])
	}
	tx.seals = nil
	return strings.Join(pairs, " ")
}

// Sealed iterates over the record's seals and their values.
func (r AuditRecord) Sealed(yield func(Seal, string) bool) {
	for pair := range strings.FieldsSeq(r.Seals) {
		name, value, _ := strings.Cut(pair, "=")
		if !yield(Seal(name), value) {
			return
		}
	}
}

// Seals returns the latest value of every seal. They can be trusted only if the chain is unbroken.
func (tx *Tx) Seals() (map[Seal]string, error) {
	const query = `SELECT seals FROM audit WHERE seals <> '' ORDER BY seq`
	var r AuditRecord
	all := map[Seal]string{}
	if err := tx.each(query, nil, list(&r.Seals), func() { maps.Insert(all, r.Sealed) }); err != nil {
		return nil, fmt.Errorf("load seals: %w", err)
	}
	return all, nil
}
