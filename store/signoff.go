package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"prodsec/rules"
)

// AddSignOff stores s and gives it its id. It freezes the facts, the verdict, the policy's text,
// the report on the SBOM and the product's history beside it, so that the decision can be replayed.
func (tx *Tx) AddSignOff(s *rules.SignOff, f rules.Facts, v rules.Verdict, policy *rules.Policy, scan any) error {
	id, _, err := tx.nextID("SGN")
	if err != nil {
		return err
	}
	s.ID = id
	timeline, err := tx.History(f.Product.ID, 0, s.Revision)
	if slices.Reverse(timeline); err == nil {
		err = tx.keepPolicy(policy)
	}
	if err == nil {
		err = tx.exec(`INSERT INTO sign_offs (id, assessment_id, signed_by, signed_at, self_approved, policy, revision,
				revoked_by, revoked_at, revoked_reason, facts, verdict, scan, timeline)
			VALUES ($1, $2, $3, $4, $5, $6, $7, '{}', 0, '', $8, $9, $10, $11)`,
			id, f.Assessment.ID, asJSON(&s.Signed.By), at(s.Signed.At), s.SelfApproved, s.Policy, s.Revision, asJSON(&f), asJSON(&v), asJSON(&scan), asJSON(&timeline))
	}
	if err == nil {
		err = tx.sealSignOff(id)
	}
	return wrap("add sign-off", err)
}

// RevokeSignOff takes a sign-off out of force, and leaves what it froze as it is.
func (tx *Tx) RevokeSignOff(id string, act rules.Act) error {
	err := tx.exec(`UPDATE sign_offs SET revoked_by = $2, revoked_at = $3, revoked_reason = $4 WHERE id = $1`, id, asJSON(&act.By), at(act.At), act.Reason)
	frozen, loadErr := tx.FrozenSignOff(id)
	tx.seal(RevocationSeal(id), frozen.RevocationHash)
	return wrap("revoke "+id, errors.Join(err, loadErr))
}

// sealSignOff changes the salt, so that an earlier seal gives away nothing that has been redacted since.
func (tx *Tx) sealSignOff(id string) error {
	if err := tx.exec(`UPDATE sign_offs SET salt = $2 WHERE id = $1`, id, rand.Text()); err != nil {
		return err
	}
	frozen, err := tx.FrozenSignOff(id)
	if tx.seal(SignOffSeal(id), frozen.Hash); frozen.RevocationHash != "" {
		tx.seal(RevocationSeal(id), frozen.RevocationHash)
	}
	return err
}

// A FrozenSignOff is a sign-off with all that it froze, as that was stored.
type FrozenSignOff struct {
	rules.SignOff
	AssessmentID string
	// Revoked is zero while it is in force.
	Revoked                        rules.Act
	Facts, Verdict, Scan, Timeline json.RawMessage
	// PolicyText is for [rules.Thaw].
	PolicyText []byte
	// Hash covers all of the above but Revoked. RevocationHash covers that, and is empty if it is zero.
	Hash, RevocationHash string
}

// IsAsSealed reports whether the sign-off, and its revocation or the lack of one, are what the seals say.
func (s FrozenSignOff) IsAsSealed(seals map[Seal]string) bool {
	return s.Hash == seals[SignOffSeal(s.ID)] && s.RevocationHash == seals[RevocationSeal(s.ID)]
}

// FrozenSignOff loads a sign-off by its id.
func (tx *Tx) FrozenSignOff(id string) (s FrozenSignOff, err error) {
	var salt, signer, revoker, facts, verdict, scan, timeline string
	err = tx.one(`SELECT o.id, o.assessment_id, o.signed_by, o.signed_at, o.self_approved, o.policy, o.revision, o.revoked_by, o.revoked_at, o.revoked_reason,
			o.facts, o.verdict, o.scan, o.timeline, o.salt, p.text
		FROM sign_offs o LEFT JOIN policies p ON p.digest = o.policy WHERE o.id = $1`, list(id),
		&s.ID, &s.AssessmentID, &signer, millis{&s.Signed.At}, &s.SelfApproved, &s.Policy, &s.Revision, &revoker, millis{&s.Revoked.At}, &s.Revoked.Reason,
		&facts, &verdict, &scan, &timeline, &salt, &s.PolicyText)
	s.Facts, s.Verdict, s.Scan, s.Timeline = []byte(facts), []byte(verdict), []byte(scan), []byte(timeline)
	// A person who cannot be read is left empty, and the hash shows why.
	_, _ = json.Unmarshal([]byte(signer), &s.Signed.By), json.Unmarshal([]byte(revoker), &s.Revoked.By)
	s.Hash = hashOf(salt, s.ID, s.AssessmentID, signer, s.Signed.At.Format(time.RFC3339Nano), strconv.FormatBool(s.SelfApproved), s.Policy, strconv.Itoa(s.Revision),
		facts, verdict, scan, timeline, string(s.PolicyText))
	if !s.Revoked.At.IsZero() {
		s.RevocationHash = hashOf(salt, revoker, s.Revoked.At.Format(time.RFC3339Nano), s.Revoked.Reason)
	}
	return s, wrap("load "+id, err)
}

// SignOffIDs lists, oldest first, the sign-offs of an assessment or, with no id, of all. It includes those that were revoked.
func (tx *Tx) SignOffIDs(assessmentID string) (ids []string, err error) {
	var id string
	err = tx.each(`SELECT id FROM sign_offs WHERE $1 = '' OR assessment_id = $1 ORDER BY length(id), id`, list(assessmentID), list(&id), func() { ids = append(ids, id) })
	return ids, wrap("list sign-offs", err)
}

// CompleteWithoutSignOff lists the assessments that are marked as signed off, and have no sign-off in force.
func (tx *Tx) CompleteWithoutSignOff() (ids []string, err error) {
	var id string
	err = tx.each(`SELECT a.id FROM assessments a WHERE a.status = 'complete'
		AND NOT EXISTS (SELECT 1 FROM sign_offs o WHERE o.assessment_id = a.id AND o.revoked_at = 0) ORDER BY a.number`, nil, list(&id), func() { ids = append(ids, id) })
	return ids, wrap("list assessments", err)
}
