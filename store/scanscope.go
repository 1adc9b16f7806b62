package store

import (
	"fmt"

	"prodsec/rules"
)

// A ScanScope is a part of a product that a scanner's service covers. Its name is restricted, and may be empty.
type ScanScope struct {
	Service string `json:"service"`
	Scope   string `json:"scope"`
}

// A ScanScopeState says what became of a scope in one version.
type ScanScopeState string

// The states of a scope.
const (
	// ScopeScanned has had a trusted run that succeeded.
	ScopeScanned ScanScopeState = "scanned"
	// ScopeSkipped was signed off with no run. Later versions still need it.
	ScopeSkipped ScanScopeState = "skipped"
)

// AddScanScope stores a scope's state in f's version. It writes nothing if that is stored already.
func (tx *Tx) AddScanScope(f rules.Facts, s ScanScope, state ScanScopeState) error {
	const (
		query = `
			SELECT EXISTS (
				SELECT 1 FROM scan_scopes
				WHERE product_id = $1 AND version = $2 AND service = $3 AND scope = $4 AND state = $5)`
		insert = `
			INSERT INTO scan_scopes (product_id, version, service, scope, state, number)
			VALUES ($1, $2, $3, $4, $5, $6)`
	)
	args := list(f.Product.ID, f.Version.Name, s.Service, s.Scope, state)
	isStored, err := queryValue[bool](tx, query, args...)
	if err != nil {
		return fmt.Errorf("find a scanned scope: %w", err)
	}
	if isStored {
		return nil
	}
	number, err := tx.nextNumber("test run")
	if err != nil {
		return err
	}
	if err := tx.exec(insert, append(args, number)...); err != nil {
		return fmt.Errorf("add a scanned scope: %w", err)
	}
	return nil
}

// WasScanned reports whether any scope of a service has been scanned for f's version.
func (tx *Tx) WasScanned(f rules.Facts, service string) (bool, error) {
	const query = `
		SELECT EXISTS (
			SELECT 1 FROM scan_scopes WHERE product_id = $1 AND version = $2 AND service = $3 AND state = 'scanned')`
	wasScanned, err := queryValue[bool](tx, query, f.Product.ID, f.Version.Name, service)
	if err != nil {
		return false, fmt.Errorf("find a scanned scope: %w", err)
	}
	return wasScanned, nil
}

// ScopesNotScanned lists the scopes of the version base that are not retired, and have had no run for f's version.
func (tx *Tx) ScopesNotScanned(f rules.Facts, base string) ([]ScanScope, error) {
	const query = `
		SELECT DISTINCT b.service, b.scope FROM scan_scopes b
		WHERE b.product_id = $1 AND b.version = $2 AND b.state <> 'retired' AND NOT EXISTS (
			SELECT 1 FROM scan_scopes s
			WHERE s.product_id = $1 AND s.version = $3 AND s.service = b.service AND s.scope = b.scope
				AND s.state = 'scanned')
		ORDER BY b.service, b.scope`
	columns := func(s *ScanScope) []any { return list(&s.Service, &s.Scope) }
	scopes, err := queryRows(tx, columns, query, f.Product.ID, base, f.Version.Name)
	if err != nil {
		return nil, fmt.Errorf("list the scopes that were not scanned: %w", err)
	}
	return scopes, nil
}

// RetireScanScope stops the versions that follow base from needing a scope, until one of them is scanned for it.
func (tx *Tx) RetireScanScope(productID, base string, s ScanScope) error {
	const update = `
		UPDATE scan_scopes SET state = 'retired'
		WHERE product_id = $1 AND version = $2 AND service = $3 AND scope = $4`
	if err := tx.exec(update, productID, base, s.Service, s.Scope); err != nil {
		return fmt.Errorf("retire a scanned scope: %w", err)
	}
	return nil
}
