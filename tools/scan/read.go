package scan

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// A Reading is a file that has been read as an SBOM or as VEX. For any other evidence it is empty.
type Reading struct {
	SBOM       *sbom.Document
	Statements []sbom.Statement

	// match is set once the SBOM has been matched.
	match *match
}

// MaxSize is the size of the largest file that is accepted as this type of evidence.
func MaxSize(evidenceType string) int {
	if evidenceType == rules.SBOMType {
		return sbom.MaxSize
	}
	return tools.MaxFileSize
}

// Read reads the SBOM or VEX file that came with a call. It refuses a file that is too large for its type of
// evidence, or is not of that type. If no file came, it returns an empty Reading, and the tool must refuse the call.
func Read(s tools.Settings, evidenceType, fileID string) (Reading, error) {
	content, ok := s.Attached(fileID)
	if !ok {
		return Reading{}, nil
	}
	if limit := MaxSize(evidenceType); len(content) > limit {
		return Reading{}, tools.FileTooLarge(limit)
	}

	reading, err := parse(s, evidenceType, content)
	if errors.Is(err, sbom.ErrIsVEX) {
		return Reading{}, tools.BadArgument("file_id", "That file %v. Submit it as vex evidence instead.", err)
	}
	if err != nil {
		return Reading{}, tools.BadArgument("file_id", "That file %v.", err)
	}
	return reading, nil
}

func parse(s tools.Settings, evidenceType string, content []byte) (Reading, error) {
	switch evidenceType {
	case rules.SBOMType:
		document, err := s.AttachedSBOM()
		if err != nil {
			return Reading{}, err
		}
		return Reading{SBOM: &document}, nil
	case rules.VEXType:
		statements, err := sbom.ReadVEX(content)
		if err != nil {
			return Reading{}, err
		}
		return Reading{Statements: statements}, nil
	default:
		return Reading{}, nil
	}
}

// Keep stores what was read from a stored file. That includes an SBOM's findings, unless another SBOM has the same
// components.
func (r Reading) Keep(tx *store.Tx, fileID string) error {
	if r.Statements != nil {
		return tx.AddVEX(fileID, r.Statements)
	}
	if r.SBOM == nil {
		return nil
	}

	inventory, err := tx.AddSBOM(fileID, *r.SBOM)
	if err != nil {
		return err
	}
	if wasMatched(inventory) {
		return nil
	}
	m, err := NewMatcher(tx)
	if err != nil {
		return err
	}
	if err := r.matchWith(m); err != nil {
		return err
	}
	return m.save(inventory, r.SBOM.Components, r.match.Result, rules.ByPackage(nil))
}

// A match is the result for an SBOM, and the feeds that were in force for it.
type match struct {
	Result
	inForce Feeds
}

// MatchAhead matches an SBOM on a snapshot, so that [Reading.Keep] need not do that under the write lock.
func (r *Reading) MatchAhead(tx *store.Tx) error {
	if r.SBOM == nil || r.match != nil {
		return nil
	}
	isKnown, err := tx.HasInventory(r.SBOM.Components)
	if err != nil || isKnown {
		return err
	}
	m, err := NewMatcher(tx)
	if err != nil {
		return err
	}
	return r.matchWith(m)
}

// matchWith matches the SBOM, unless that has been done with the same feeds.
func (r *Reading) matchWith(m Matcher) error {
	isSame := func(a, b store.Feed) bool { return a.Load == b.Load && a.SyncedAt.Equal(b.SyncedAt) }
	if r.match != nil && slices.EqualFunc(r.match.inForce, m.Feeds, isSame) {
		return nil
	}
	result, err := m.Match(r.SBOM.Components)
	if err != nil {
		return err
	}
	r.match = &match{Result: result, inForce: m.Feeds}
	return nil
}
