package store

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"prodsec/rules"
)

// AddSignOff stores s and gives it its id. It freezes the facts, the verdict, the policy's text, the report
// on the SBOM, the test findings and the product's history beside it, so that the decision can be replayed.
func (tx *Tx) AddSignOff(s *rules.SignOff, f rules.Facts, v rules.Verdict, policy *rules.Policy, scan any) error {
	id, _, err := tx.nextID("SGN")
	if err != nil {
		return err
	}
	s.ID = id

	timeline, err := tx.History(f.Product.ID, 0, s.Revision)
	if err != nil {
		return fmt.Errorf("add sign-off: %w", err)
	}
	slices.Reverse(timeline)
	f.TestRecord, err = tx.TestRecord(f)
	if err != nil {
		return fmt.Errorf("add sign-off: %w", err)
	}
	if err := tx.savePolicy(policy); err != nil {
		return fmt.Errorf("add sign-off: %w", err)
	}

	const insert = `
		INSERT INTO sign_offs (
			id, assessment_id, signed_by, signed_at, self_approved, policy, revision,
			revoked_by, revoked_at, revoked_reason,
			facts, verdict, scan, timeline)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '{}', 0, '', $8, $9, $10, $11)`
	err = tx.exec(insert,
		id, f.Assessment.ID, asJSON(&s.Signed.By), at(s.Signed.At), s.SelfApproved, s.Policy, s.Revision,
		asJSON(&f), asJSON(&v), asJSON(&scan), asJSON(&timeline))
	if err != nil {
		return fmt.Errorf("add sign-off: %w", err)
	}
	if err := tx.sealSignOff(id); err != nil {
		return fmt.Errorf("add sign-off: %w", err)
	}
	return nil
}

// RevokeSignOff ends a sign-off. What the sign-off froze does not change.
func (tx *Tx) RevokeSignOff(id string, act rules.Act) error {
	const update = `UPDATE sign_offs SET revoked_by = $2, revoked_at = $3, revoked_reason = $4 WHERE id = $1`
	if err := tx.exec(update, id, asJSON(&act.By), at(act.At), act.Reason); err != nil {
		return fmt.Errorf("revoke %s: %w", id, err)
	}
	frozen, err := tx.FrozenSignOff(id)
	if err != nil {
		return fmt.Errorf("revoke %s: %w", id, err)
	}
	tx.seal(RevocationSeal(id), frozen.RevocationHash)
	return nil
}

// sealSignOff seals a sign-off and its revocation, if any. It changes the salt,
// so that an earlier seal reveals nothing that has been redacted since.
func (tx *Tx) sealSignOff(id string) error {
	if err := tx.exec(`UPDATE sign_offs SET salt = $2 WHERE id = $1`, id, rand.Text()); err != nil {
		return err
	}
	frozen, err := tx.FrozenSignOff(id)
	if err != nil {
		return err
	}
	tx.seal(SignOffSeal(id), frozen.Hash)
	if frozen.RevocationHash != "" {
		tx.seal(RevocationSeal(id), frozen.RevocationHash)
	}
	return nil
}

// A FrozenSignOff is a sign-off with all that it froze, as that was stored.
type FrozenSignOff struct {
	rules.SignOff
	AssessmentID string
	// Revoked is zero while it is in force.
	Revoked                        rules.Act
	Facts, Verdict, Scan, Timeline json.RawMessage
	// PolicyText is for [rules.LoadFrozen].
	PolicyText []byte
	// Hash covers all of the above but Revoked. RevocationHash covers Revoked, and is empty if that is zero.
	Hash, RevocationHash string
}

// IsAsSealed reports whether the sign-off, and its revocation or the lack of one, are what the seals say.
func (s FrozenSignOff) IsAsSealed(seals map[Seal]string) bool {
	return s.Hash == seals[SignOffSeal(s.ID)] && s.RevocationHash == seals[RevocationSeal(s.ID)]
}

// Evidence returns the evidence that the sign-off froze.
func (s FrozenSignOff) Evidence() []rules.Evidence { return frozenEvidence(s.Facts) }

func frozenEvidence(facts []byte) []rules.Evidence {
	var frozen struct {
		Assessment struct{ Evidence []rules.Evidence }
	}
	_ = json.Unmarshal(facts, &frozen) // audit verify reports a damaged sign-off
	return frozen.Assessment.Evidence
}

// FrozenSignOff loads a sign-off by its id.
func (tx *Tx) FrozenSignOff(id string) (FrozenSignOff, error) {
	const query = `
		SELECT
			o.id, o.assessment_id, o.signed_by, o.signed_at, o.self_approved, o.policy, o.revision,
			o.revoked_by, o.revoked_at, o.revoked_reason,
			o.facts, o.verdict, o.scan, o.timeline, o.salt, p.text
		FROM sign_offs o LEFT JOIN policies p ON p.digest = o.policy
		WHERE o.id = $1`
	var (
		s                              FrozenSignOff
		salt, signer, revoker          string
		facts, verdict, scan, timeline string
	)
	columns := list(
		&s.ID, &s.AssessmentID, &signer, millis{&s.Signed.At}, &s.SelfApproved, &s.Policy, &s.Revision,
		&revoker, millis{&s.Revoked.At}, &s.Revoked.Reason,
		&facts, &verdict, &scan, &timeline, &salt, &s.PolicyText)
	if err := tx.one(query, list(id), columns...); err != nil {
		return FrozenSignOff{}, fmt.Errorf("load %s: %w", id, err)
	}

	s.Facts = []byte(facts)
	s.Verdict = []byte(verdict)
	s.Scan = []byte(scan)
	s.Timeline = []byte(timeline)
	// A person who cannot be decoded is left empty. The hash then shows that the row was changed.
	_ = json.Unmarshal([]byte(signer), &s.Signed.By)
	_ = json.Unmarshal([]byte(revoker), &s.Revoked.By)

	signedAt := s.Signed.At.Format(time.RFC3339Nano)
	selfApproved := strconv.FormatBool(s.SelfApproved)
	s.Hash = hashOf(
		salt, s.ID, s.AssessmentID, signer, signedAt, selfApproved, s.Policy, strconv.Itoa(s.Revision),
		facts, verdict, scan, timeline, string(s.PolicyText))
	if !s.Revoked.At.IsZero() {
		s.RevocationHash = hashOf(salt, revoker, s.Revoked.At.Format(time.RFC3339Nano), s.Revoked.Reason)
	}
	return s, nil
}

// SignOffIDs lists an assessment's sign-offs, oldest first, including revoked ones.
// If assessmentID is empty, it lists those of every assessment.
func (tx *Tx) SignOffIDs(assessmentID string) ([]string, error) {
	const query = `SELECT id FROM sign_offs WHERE $1 = '' OR assessment_id = $1 ORDER BY length(id), id`
	ids, err := queryColumn[string](tx, query, assessmentID)
	if err != nil {
		return nil, fmt.Errorf("list sign-offs: %w", err)
	}
	return ids, nil
}

// CompleteWithoutSignOff lists the assessments that are marked as signed off, and have no sign-off in force.
func (tx *Tx) CompleteWithoutSignOff() ([]string, error) {
	const query = `
		SELECT a.id FROM assessments a
		WHERE a.status = 'complete'
			AND NOT EXISTS (SELECT 1 FROM sign_offs o WHERE o.assessment_id = a.id AND o.revoked_at = 0)
		ORDER BY a.number`
	ids, err := queryColumn[string](tx, query)
	if err != nil {
		return nil, fmt.Errorf("list assessments: %w", err)
	}
	return ids, nil
}
