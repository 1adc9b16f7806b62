package scan

import (
	"errors"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// A Reading is a file that has been read as an SBOM or as VEX. For any other evidence it is empty.
type Reading struct {
	SBOM       *sbom.Document
	Statements []sbom.Statement
}

// MaxSize is the largest file that is taken as this type of evidence.
func MaxSize(evidenceType string) int {
	if evidenceType == rules.SBOMType {
		return sbom.MaxSize
	}
	return tools.MaxFileSize
}

// Read reads the file that came with a call, if its type of evidence is one that is read, and refuses it if it is not one.
func Read(s tools.Settings, evidenceType, fileID string) (r Reading, err error) {
	content, attached := s.Attached(fileID)
	switch {
	case !attached: // the call will be refused for that
	case len(content) > MaxSize(evidenceType):
		return r, tools.FileTooLarge(MaxSize(evidenceType))
	case evidenceType == rules.SBOMType:
		r.SBOM = new(sbom.Document)
		*r.SBOM, err = sbom.Read(content)
	case evidenceType == rules.VEXType:
		r.Statements, err = sbom.ReadVEX(content)
	}
	if errors.Is(err, sbom.ErrIsVEX) {
		return r, tools.BadArgument("file_id", "That file %v. Submit it as vex evidence instead.", err)
	} else if err != nil {
		return r, tools.BadArgument("file_id", "That file %v.", err)
	}
	return r, nil
}

// Keep stores what was read from a stored file, and matches an SBOM whose components are new.
func (r Reading) Keep(tx *store.Tx, fileID string) error {
	if r.Statements != nil {
		return tx.AddVEX(fileID, r.Statements)
	}
	if r.SBOM == nil {
		return nil
	}
	inventory, err := tx.AddSBOM(fileID, *r.SBOM)
	if err != nil || inventory.Sync >= 0 {
		return err
	}
	m, err := NewMatcher(tx)
	if err != nil {
		return err
	}
	return m.Refresh(inventory)
}
