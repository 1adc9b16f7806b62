package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// A Shipment is the SBOMs that searches use for one version of a product.
type Shipment struct {
	ProductID, AssessmentID, Version string
	// SignedOff marks a live version, which customers run.
	SignedOff bool
	// SBOMs are oldest first, and there is at least one.
	SBOMs []ShippedSBOM
}

// A ShippedSBOM is one SBOM of a shipment.
type ShippedSBOM struct {
	EvidenceID, Scope string
	Review            rules.Review
	Unnamed           bool
	Inventory         int
	// Replaced marks an SBOM whose findings count only until a newer one of its scope is accepted.
	Replaced bool
}

// Shipments returns the SBOMs of each of the products, in order. For each product it returns those of the latest
// version that has any, and then those of each live version.
// It leaves out the versions that have ended. A rejected SBOM is used only if there is no other.
func (tx *Tx) Shipments(productIDs ...string) ([]Shipment, error) {
	// CROSS JOIN makes SQLite join the tables in this order.
	const from = `assessments a CROSS JOIN evidence e CROSS JOIN sbom_files s CROSS JOIN products p`
	return tx.shipments(from, tx.isOneOf(`a.product_id`, `$1`), tx.asList(productIDs))
}

// AllShipments is [Tx.Shipments] for every product in service.
func (tx *Tx) AllShipments() ([]Shipment, error) {
	return tx.shipments(`sbom_files s CROSS JOIN evidence e CROSS JOIN assessments a CROSS JOIN products p`, inService)
}

func (tx *Tx) shipments(from, where string, args ...any) ([]Shipment, error) {
	submitted, err := tx.submittedSBOMs(from, where, args)
	if err != nil {
		return nil, fmt.Errorf("find SBOMs: %w", err)
	}
	var all []Shipment
	for len(submitted) > 0 {
		product := submitted[0].ProductID
		end := slices.IndexFunc(submitted, func(s Shipment) bool { return s.ProductID != product })
		if end < 0 {
			end = len(submitted)
		}
		all = append(all, pickShipments(submitted[:end])...)
		submitted = submitted[end:]
	}
	return all, nil
}

// submittedSBOMs returns every SBOM file that is not set aside, in a Shipment for each assessment.
// Within a product, the current version comes first, and then the newest assessment.
func (tx *Tx) submittedSBOMs(from, where string, args []any) ([]Shipment, error) {
	where += ` AND e.file_id = s.file_id AND e.type = 'sbom' AND e.review NOT IN ('retired', 'retracted')
		AND a.id = e.assessment_id AND p.id = a.product_id AND NOT ` + isOutlived
	query := `
		SELECT p.id, a.id, a.version, ` + isLive + `, e.id, e.scope, e.review, e.unnamed, s.inventory_id
		FROM ` + from + `
		WHERE ` + where + byProduct + `, a.version <> p.version, a.number DESC, e.number`

	var (
		all  []Shipment
		s    Shipment
		file ShippedSBOM
	)
	columns := list(
		&s.ProductID, &s.AssessmentID, &s.Version, &s.SignedOff,
		&file.EvidenceID, &file.Scope, &file.Review, &file.Unnamed, &file.Inventory)
	err := tx.each(query, args, columns, func() {
		if len(all) == 0 || all[len(all)-1].AssessmentID != s.AssessmentID {
			all = append(all, s)
		}
		last := &all[len(all)-1]
		last.SBOMs = append(last.SBOMs, file)
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// isOutlived is an assessment that has ended, or that was given up before one that has ended.
const isOutlived = `(a.ended_at <> 0 OR a.status <> 'complete' AND a.version <> p.version AND EXISTS (
	SELECT 1 FROM assessments n WHERE n.product_id = a.product_id AND n.number > a.number AND n.ended_at <> 0))`

// pickShipments chooses among the assessments of one product.
func pickShipments(assessments []Shipment) []Shipment {
	var picked []Shipment
	for _, s := range assessments {
		if len(picked) > 0 && !s.SignedOff {
			continue
		}
		s.SBOMs = countedSBOMs(s.SBOMs)
		if len(s.SBOMs) > 0 {
			picked = append(picked, s)
		}
	}
	if len(picked) > 0 {
		return picked
	}
	rejected := assessments[0]
	rejected.SBOMs = rejected.SBOMs[len(rejected.SBOMs)-1:]
	return []Shipment{rejected}
}

// countedSBOMs keeps the SBOMs that the evaluator counts, and marks the replaced ones.
func countedSBOMs(submitted []ShippedSBOM) []ShippedSBOM {
	var a rules.Assessment
	byID := map[string]ShippedSBOM{}
	for _, s := range submitted {
		byID[s.EvidenceID] = s
		e := rules.Evidence{
			ID:      s.EvidenceID,
			Type:    rules.SBOMType,
			Scope:   s.Scope,
			Review:  s.Review,
			Unnamed: s.Unnamed,
		}
		a.Evidence = append(a.Evidence, e)
	}
	evidence := a.CountedSBOMs(func(rules.Evidence) bool { return true })

	var counted []ShippedSBOM
	hasNewer := map[string]bool{}
	for _, e := range slices.Backward(evidence) {
		s := byID[e.ID]
		s.Replaced = hasNewer[s.Scope]
		hasNewer[s.Scope] = s.Replaced || !s.Unnamed
		counted = append(counted, s)
	}
	slices.Reverse(counted)
	return counted
}
