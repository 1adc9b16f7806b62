package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// hashOf is the SHA-256 of the texts, each written as its length in bytes, a colon, itself and a comma.
// Auditors repeat it from the manual, so it must never change.
func hashOf(texts ...string) string {
	encoded := make([]byte, 0, 512)
	for _, text := range texts {
		encoded = append(append(append(strconv.AppendInt(encoded, int64(len(text)), 10), ':'), text...), ',')
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// BodyHash covers what a redaction may change. It is salted, so that what was erased cannot be guessed from it.
func (r AuditRecord) BodyHash() string {
	return hashOf(r.Salt, r.Actor.Name, r.Actor.Email, r.Actor.SlackID, r.Actor.Account, r.Operator, r.Tool, r.Arguments, r.Detail)
}

// HashAfter is the hash that r must have if it follows the record whose hash is given.
func (r AuditRecord) HashAfter(previous string) string {
	body := r.RedactedFrom
	if body == "" {
		body = r.BodyHash()
	}
	return hashOf(previous, strconv.Itoa(r.Seq), strconv.FormatInt(r.At.UnixMilli(), 10), r.Door, r.ProductID, string(r.Outcome), r.Policy, r.Seals, body)
}

// A Head names the last record of the log, and so vouches for all before it.
type Head struct {
	Seq  int
	Hash string
}

func (h Head) String() string { return fmt.Sprint(h.Seq, "-", h.Hash) }

// Head is the zero Head if the log is empty.
func (tx *Tx) Head() (h Head, err error) {
	if err = tx.one(`SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1`, nil, &h.Seq, &h.Hash); errors.Is(err, ErrNotFound) {
		return h, nil
	}
	return h, wrap("find the last audit record", err)
}

// A Seal is the name under which an audit record vouches for something that is stored elsewhere.
type Seal string

// FileSeal is a stored file's. Its value is the content's SHA-256, or [Erased].
func FileSeal(id string) Seal { return Seal("file:" + id) }

// SignOffSeal is a sign-off's. Its value is [FrozenSignOff.Hash].
func SignOffSeal(id string) Seal { return Seal("sign-off:" + id) }

// RevocationSeal is that of a sign-off's revocation. Its value is [FrozenSignOff.RevocationHash].
func RevocationSeal(id string) Seal { return Seal("revocation:" + id) }

// PolicySeal is a kept policy's. Its value is the SHA-256 of its text.
func PolicySeal(digest string) Seal { return Seal("policy:" + digest) }

// RecordSeal is that of an audit record that has been redacted. Its value is its new [AuditRecord.BodyHash].
func RecordSeal(seq int) Seal { return Seal("record:" + strconv.Itoa(seq)) }

// Erased is the value of the seal of a file whose content has been redacted.
const Erased = "erased"

// seal has the transaction's next audit record vouch for a value.
func (tx *Tx) seal(name Seal, value string) {
	if tx.seals == nil {
		tx.seals = map[Seal]string{}
	}
	tx.seals[name] = value
}

func (tx *Tx) takeSeals() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(tx.seals)) {
		pairs = append(pairs, string(name)+"="+tx.seals[name])
	}
	tx.seals = nil
	return strings.Join(pairs, " ")
}

// Sealed gives each seal of the record, with its value.
func (r AuditRecord) Sealed(yield func(Seal, string) bool) {
	for pair := range strings.FieldsSeq(r.Seals) {
		if name, value, _ := strings.Cut(pair, "="); !yield(Seal(name), value) {
			return
		}
	}
}

// Seals returns the latest value of every seal. They can be trusted only if the chain is whole.
func (tx *Tx) Seals() (map[Seal]string, error) {
	var r AuditRecord
	all := map[Seal]string{}
	err := tx.each(`SELECT seals FROM audit WHERE seals <> '' ORDER BY seq`, nil, list(&r.Seals), func() { maps.Insert(all, r.Sealed) })
	return all, wrap("load seals", err)
}

// chainEarlierRecords hashes what was stored before the log had a chain, and seals everything as they now are.
func (tx *Tx) chainEarlierRecords() error {
	var head Head
	for {
		page, err := tx.AuditPage(AuditQuery{After: head.Seq, Limit: 1000})
		if err != nil {
			return err
		}
		if len(page) == 0 {
			break
		}
		for _, r := range page {
			r.Salt, r.Seals = rand.Text(), ""
			head = Head{r.Seq, r.HashAfter(head.Hash)}
			if err := tx.exec(`UPDATE audit SET salt = $2, seals = '', hash = $3 WHERE seq = $1`, r.Seq, r.Salt, head.Hash); err != nil {
				return err
			}
		}
	}
	files, err := tx.Files()
	for _, f := range files {
		tx.seal(FileSeal(f.ID), f.SHA256)
	}
	policies, policiesErr := tx.PolicySeals()
	for name, value := range policies {
		tx.seal(name, value)
	}
	ids, idsErr := tx.SignOffIDs("")
	for err = errors.Join(err, policiesErr, idsErr); len(ids) > 0 && err == nil; ids = ids[1:] {
		err = tx.sealSignOff(ids[0])
	}
	if err != nil {
		return err
	}
	return tx.Audit(AuditRecord{Door: "migration", Tool: "chain_audit_log", Outcome: OutcomeOK})
}
