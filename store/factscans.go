package store

import (
	"slices"

	"prodsec/rules"
)

// A countedScan is a scan that is to get an inventory's findings.
type countedScan struct {
	*rules.Scan
	fileID    string
	inventory int
}

// addScans adds the scans and triages to facts that have their evidence. It loads what l lacks of them.
func (tx *Tx) addScans(batch []rules.Facts, l *factLists) error {
	var (
		scanned             []*rules.Facts
		counted             []countedScan
		productIDs, fileIDs []string
	)
	for i := range batch {
		f := &batch[i]
		if f.Assessment == nil {
			continue
		}
		counted = append(counted, startScans(f.Assessment, l.evidence[f.Assessment.ID])...)
		if len(f.Assessment.Scans) > 0 {
			scanned = append(scanned, f)
			productIDs = append(productIDs, f.Product.ID)
		}
	}
	if len(scanned) == 0 {
		return nil
	}

	var steps []func() error
	if l.triages == nil {
		steps = append(steps, loadInto(&l.triages, tx.triagesOf, tx.setOf(productIDs)))
	}
	if slices.ContainsFunc(counted, func(s countedScan) bool { return l.findings[s.inventory] == nil }) {
		for _, s := range counted {
			fileIDs = append(fileIDs, s.fileID)
		}
		steps = append(steps, loadInto(&l.findings, tx.findingsInFiles, tx.setOf(fileIDs)))
	}
	if err := tx.Together(steps...); err != nil {
		return err
	}

	for _, f := range scanned {
		f.Triages = slices.Clone(l.triages[f.Product.ID])
	}
	for _, s := range counted {
		findings, err := l.findings.of(s.inventory)
		if err != nil {
			return err
		}
		s.Findings = findings
	}
	return nil
}

// startScans gives an assessment its scans, without findings, and returns those that are to get them. A pipeline
// may have sent the same components many times. Only the newest scan of them gets the findings.
func startScans(a *rules.Assessment, rows []evidenceRow) []countedScan {
	if !slices.ContainsFunc(rows, func(e evidenceRow) bool { return e.inventory.ID != 0 }) {
		return nil
	}
	inventories := map[string]Inventory{} // by file
	for _, e := range rows {
		inventories[e.File.ID] = e.inventory
	}
	sboms := a.CountedSBOMs(func(e rules.Evidence) bool { return inventories[e.File.ID].ID != 0 })
	for _, e := range sboms {
		i := inventories[e.File.ID]
		a.Scans = append(a.Scans, rules.Scan{
			EvidenceID: e.ID, Scope: e.Scope,
			Listed: i.Listed, Assessed: i.Assessed, Uncovered: i.Uncovered,
		})
	}

	type content struct {
		scope     string
		inventory int
	}
	seen := map[content]bool{}
	var counted []countedScan
	for n, e := range slices.Backward(sboms) {
		key := content{scope: e.Scope, inventory: inventories[e.File.ID].ID}
		if !seen[key] {
			seen[key] = true
			counted = append(counted, countedScan{Scan: &a.Scans[n], fileID: e.File.ID, inventory: key.inventory})
		}
	}
	return counted
}

// findingsInFiles loads the findings of some SBOMs, as far as [Tx.NarrowTo] wants them.
func (tx *Tx) findingsInFiles(files idSet) (findingsByInventory, error) {
	inventories := tx.selectedBy(`SELECT s.inventory_id FROM sbom_files s WHERE `+files.has("s.file_id"), files)
	return tx.findingsOf(inventories, tx.findingFilter)
}
