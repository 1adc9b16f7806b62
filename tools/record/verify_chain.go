package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/store"
)

// maxFaults limits the faults, and also the amendments, that a verification lists.
const maxFaults = 50

// A verifier fills in a [Verification].
type verifier struct {
	Verification
	tx *store.Tx
	// heads are those that the caller has given.
	heads []store.Head
	// unchecked has the latest value of each seal, until what it seals has been checked.
	unchecked map[store.Seal]string
	// first and latest have the values of each seal in the records that have been read so far.
	first, latest map[store.Seal]string
}

func newVerifier(tx *store.Tx, heads []store.Head) (*verifier, error) {
	seals, err := tx.Seals()
	if err != nil {
		return nil, err
	}
	return &verifier{
		Verification: Verification{Faults: []string{}, Amended: []string{}},
		tx:           tx,
		heads:        heads,
		unchecked:    seals,
		first:        map[store.Seal]string{},
		latest:       map[store.Seal]string{},
	}, nil
}

func (v *verifier) faultf(format string, args ...any) {
	if len(v.Faults) < maxFaults {
		v.Faults = append(v.Faults, fmt.Sprintf(format, args...))
	}
}

// breakAt reports a break in the chain. It keeps only the first, because nothing after it can be trusted.
func (v *verifier) breakAt(seq int, format string, args ...any) {
	if v.FirstBadRecord == 0 {
		v.FirstBadRecord = max(seq, 1)
		v.faultf(format, args...)
	}
}

// takeSeal returns a seal's value, and marks the seal as checked.
func (v *verifier) takeSeal(name store.Seal) string {
	value := v.unchecked[name]
	delete(v.unchecked, name)
	return value
}

// splitSeal splits a name such as "file:FILE-1".
func splitSeal(name store.Seal) (kind, id string) {
	kind, id, _ = strings.Cut(string(name), ":")
	return kind, id
}

// checkChain reads the whole log, and checks each record against the one before it and against the given heads.
func (v *verifier) checkChain() error {
	var last store.Head
	err := v.tx.AuditLog(func(r store.AuditRecord) {
		v.checkLink(r, last)
		v.checkNewSeals(r)
		v.checkHeads(r)

		v.Records++
		if r.RedactedFrom != "" {
			v.Redacted++
		}
		last = store.Head{Seq: r.Seq, Hash: r.Hash}
	})
	if err != nil {
		return err
	}

	for _, head := range v.heads {
		if head.Seq > last.Seq || head.Seq == 0 {
			const format = "The log has been cut short: it ends at record %d, and the head is of record %d."
			v.breakAt(last.Seq+1, format, last.Seq, head.Seq)
		}
	}
	v.Head = last.String()
	return nil
}

// checkLink checks that r follows the previous record, and has not changed.
func (v *verifier) checkLink(r store.AuditRecord, previous store.Head) {
	expected := previous.Seq + 1
	if r.Seq != expected {
		v.breakAt(expected, "Record %d has been removed: the next after %d is %d.", expected, previous.Seq, r.Seq)
		return
	}

	isIntact := r.HashAfter(previous.Hash) == r.Hash
	if isIntact && r.RedactedFrom != "" { // the redaction has sealed its new body
		sealed := v.takeSeal(store.RecordSeal(r.Seq))
		isIntact = sealed == r.BodyHash()
	}
	if !isIntact {
		v.breakAt(r.Seq, "Record %d (now dated %s) has been edited or moved.", r.Seq, r.At.Format(time.RFC3339))
	}
}

// checkNewSeals checks the seals that r sets, and lists r if it amends anything.
func (v *verifier) checkNewSeals(r store.AuditRecord) {
	var amended []string
	for name, value := range r.Sealed {
		kind, id := splitSeal(name)
		previous, wasSealed := v.latest[name]
		v.latest[name] = value
		if !wasSealed {
			v.first[name] = value
		}
		if kind == "file" && wasSealed && isPruning(v.first[name], previous, value) {
			continue
		}

		isChange := wasSealed || kind == "record"
		if isChange && !mayChangeSeal(r.Tool, kind, value) {
			v.breakAt(r.Seq, "Record %d seals the %s %s afresh, which it may not.", r.Seq, kind, id)
		}
		if isChange || kind == "revocation" {
			amended = append(amended, kind+" "+id)
		}
	}
	if len(amended) == 0 || len(v.Amended) >= maxFaults {
		return
	}

	slices.Reverse(amended) // the seals are sorted, so the few sign-offs would come after the many records
	list := strings.Join(amended, ", ")
	v.Amended = append(v.Amended, fmt.Sprintf("Record %d, %s by %s: %.300s", r.Seq, r.Tool, r.Actor.Label(), list))
}

// isPruning reports whether a file's seal changes because it is pruned, or is stored again with the same content.
// [verifier.checkNotPruned] makes sure that no sign-off has lost a file in that way.
func isPruning(original, from, to string) bool {
	return from == original && to == store.Pruned || from == store.Pruned && to == original
}

// mayChangeSeal allows only a redaction. That never changes a policy's seal, and changes a file's only to erase it.
func mayChangeSeal(tool, kind, value string) bool {
	if tool != "redact" || kind == "policy" {
		return false
	}
	return kind != "file" || value == store.Erased
}

// checkHeads compares r with any given head that has its number.
func (v *verifier) checkHeads(r store.AuditRecord) {
	for _, head := range v.heads {
		if head.Seq != r.Seq {
			continue
		}
		if head.Hash != r.Hash {
			const format = "The log has been rewritten somewhere from record %d to %d, which is not as the head says."
			v.breakAt(v.Anchored+1, format, v.Anchored+1, r.Seq)
			continue
		}
		v.Anchored = r.Seq
		v.Amended = []string{} // the head proves the amendments before it
	}
}
