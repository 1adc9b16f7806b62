package scan

import (
	"errors"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
)

// Refresh matches an inventory and replaces its findings. A finding that it already had keeps its date.
// The files of an outdated inventory are first read again, each into a new inventory.
func (m Matcher) Refresh(inventory store.Inventory) error {
	before, err := m.tx.Findings(inventory.ID)
	if err != nil {
		return err
	}
	known := rules.ByPackage(before)
	if !inventory.Outdated {
		return m.refresh(inventory, known)
	}

	files, err := m.tx.FilesOf(inventory.ID)
	if err != nil {
		return err
	}
	allMoved := true
	for _, fileID := range files {
		moved, err := m.readAgain(fileID, known)
		if err != nil {
			return err
		}
		allMoved = allMoved && moved
	}
	if allMoved {
		return m.tx.DeleteInventory(inventory.ID)
	}

	if err := m.tx.KeepInventory(inventory.ID); err != nil {
		return err
	}
	return m.refresh(inventory, known)
}

// readAgain moves a file to a new inventory. It returns false if the file was erased, or this release would refuse it.
func (m Matcher) readAgain(fileID string, known rules.FindingIndex) (bool, error) {
	content, err := m.tx.FileContent(fileID)
	if errors.Is(err, store.ErrErased) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	document, err := sbom.Read(content)
	if err != nil {
		return false, nil
	}

	inventory, err := m.tx.ReplaceSBOM(fileID, document)
	if err != nil {
		return false, err
	}
	if wasMatched(inventory) { // another file has the same components
		return true, nil
	}
	if err := m.refresh(inventory, known); err != nil {
		return false, err
	}
	return true, nil
}

func wasMatched(inventory store.Inventory) bool { return inventory.Sync >= 0 }

// refresh matches an inventory's components, and stores the result. known has the findings that keep their dates.
func (m Matcher) refresh(inventory store.Inventory, known rules.FindingIndex) error {
	stored, err := m.tx.Components(inventory.ID)
	if err != nil {
		return err
	}
	result, err := m.Match(stored)
	if err != nil {
		return err
	}
	return m.save(inventory, stored, result, known)
}

// save stores the result of matching an inventory's stored components.
func (m Matcher) save(
	inventory store.Inventory, stored []sbom.Component, result Result, known rules.FindingIndex,
) error {
	for position, c := range result.Components {
		if c.Doubt == stored[position].Doubt {
			continue
		}
		if err := m.tx.SetDoubt(inventory.ID, position, c.Doubt); err != nil {
			return err
		}
	}

	for i := range result.Findings {
		f := &result.Findings[i]
		f.FoundAt = m.tx.Now
		if earlier, ok := known.Find(*f); ok {
			f.FoundAt = earlier.FoundAt
		}
	}

	inventory.Sync = m.Sync
	inventory.Feeds = result.Feeds
	inventory.Assessed = result.countAssessed()
	inventory.Uncovered = result.Uncovered()
	return m.tx.SetFindings(inventory, result.Findings)
}
