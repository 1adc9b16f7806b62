package store

import (
	"fmt"

	"prodsec/rules"
)

// A RunKey names the findings of one scanner, in one scope of one version.
type RunKey struct {
	ProductID, Version, Service, Tool, Scope string
}

// RunKeyOf returns the key of a run in f's version.
func RunKeyOf(f rules.Facts, service, tool, scope string) RunKey {
	return RunKey{ProductID: f.Product.ID, Version: f.Version.Name, Service: service, Tool: tool, Scope: scope}
}

const hasRunKey = `product_id = $1 AND version = $2 AND service = $3 AND tool = $4 AND scope = $5`

func (k RunKey) args() []any { return list(k.ProductID, k.Version, k.Service, k.Tool, k.Scope) }

// FirstUnnamedFinding returns the number from which on the findings have been seen only by builds that named no
// version. It is zero if there are none.
func (tx *Tx) FirstUnnamedFinding(k RunKey) (int, error) {
	const query = `SELECT coalesce(max(first_finding), 0) FROM unnamed_runs WHERE ` + hasRunKey
	first, err := queryValue[int](tx, query, k.args()...)
	if err != nil {
		return 0, fmt.Errorf("find the findings of unnamed builds: %w", err)
	}
	return first, nil
}

// SetFirstUnnamedFinding stores what [Tx.FirstUnnamedFinding] returns.
func (tx *Tx) SetFirstUnnamedFinding(k RunKey, first int) error {
	if err := tx.exec(`DELETE FROM unnamed_runs WHERE `+hasRunKey, k.args()...); err != nil {
		return fmt.Errorf("mark the findings of unnamed builds: %w", err)
	}
	if first == 0 {
		return nil
	}
	const insert = `
		INSERT INTO unnamed_runs (product_id, version, service, tool, scope, first_finding)
		VALUES ($1, $2, $3, $4, $5, $6)`
	if err := tx.exec(insert, append(k.args(), first)...); err != nil {
		return fmt.Errorf("mark the findings of unnamed builds: %w", err)
	}
	return nil
}
