package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"prodsec/rules/sbom"
)

// An Inventory is a stored list of components, and how it was last matched.
type Inventory struct {
	ID               int
	Listed, Assessed int
	// Uncovered names the ecosystems in it that have no advisories at all.
	Uncovered []string
	// Sync is the number of the sync that its findings are from. It is -1 before it is first matched,
	// and 0 if there were no advisories or it is Outdated.
	Sync  int
	Feeds []Feed
	// Outdated is set if an earlier release read it, which took less from a file than this one does.
	Outdated bool
}

// An SBOMFile is what is known of a file that was read as an SBOM.
type SBOMFile struct {
	Inventory int
	Format    string
	Subject   sbom.Subject
}

// AddSBOM records that a stored file is this SBOM, unless it has been read before, and returns its inventory.
func (tx *Tx) AddSBOM(fileID string, d sbom.Document) (Inventory, error) {
	inventory, err := tx.findOrAddInventory(d.Components)
	if err != nil {
		return Inventory{}, fmt.Errorf("add SBOM: %w", err)
	}
	const insert = `
		INSERT INTO sbom_files (file_id, inventory_id, format, subject, development) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`
	development := asJSON(developmentPositions(d.Components))
	if err := tx.exec(insert, fileID, inventory.ID, d.Format, asJSON(&d.Subject), development); err != nil {
		return Inventory{}, fmt.Errorf("add SBOM: %w", err)
	}
	return inventory, nil
}

// ReplaceSBOM is [Tx.AddSBOM] for a file that has been read again.
func (tx *Tx) ReplaceSBOM(fileID string, d sbom.Document) (Inventory, error) {
	if err := tx.exec(`DELETE FROM sbom_files WHERE file_id = $1`, fileID); err != nil {
		return Inventory{}, fmt.Errorf("replace SBOM: %w", err)
	}
	return tx.AddSBOM(fileID, d)
}

// SBOMFile returns [ErrNotFound] for a file that was not read as an SBOM.
func (tx *Tx) SBOMFile(fileID string) (SBOMFile, error) {
	const query = `SELECT inventory_id, format, subject FROM sbom_files WHERE file_id = $1`
	var f SBOMFile
	if err := tx.one(query, list(fileID), &f.Inventory, &f.Format, asJSON(&f.Subject)); err != nil {
		return SBOMFile{}, fmt.Errorf("load SBOM: %w", err)
	}
	return f, nil
}

// HasInventory reports whether a stored SBOM lists these very components.
func (tx *Tx) HasInventory(components []sbom.Component) (bool, error) {
	digest, err := digestOf(components)
	if err != nil {
		return false, fmt.Errorf("find inventory: %w", err)
	}
	found, err := queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM inventories WHERE digest = $1)`, digest)
	if err != nil {
		return false, fmt.Errorf("find inventory: %w", err)
	}
	return found, nil
}

// findOrAddInventory lets all files that list the same components share one inventory.
func (tx *Tx) findOrAddInventory(components []sbom.Component) (Inventory, error) {
	digest, err := digestOf(components)
	if err != nil {
		return Inventory{}, err
	}
	inventory, err := tx.inventory(`digest = $1`, digest)
	if errors.Is(err, ErrNotFound) {
		return tx.addInventory(digest, components)
	}
	return inventory, err
}

func digestOf(components []sbom.Component) (string, error) {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for i := range components {
		if err := encoder.Encode(&components[i]); err != nil {
			return "", err
		}
	}
	return fmt.Sprint(sbom.ComponentFormat, ":", hex.EncodeToString(hash.Sum(nil))), nil
}

func (tx *Tx) addInventory(digest string, components []sbom.Component) (Inventory, error) {
	id, err := tx.nextNumber("inventory")
	if err != nil {
		return Inventory{}, err
	}
	const insert = `
		INSERT INTO inventories (id, digest, listed, assessed, sync, feeds, format)
		VALUES ($1, $2, $3, 0, -1, 'null', $4)`
	if err := tx.exec(insert, id, digest, len(components), sbom.ComponentFormat); err != nil {
		return Inventory{}, err
	}
	if err := tx.addComponents(id, components); err != nil {
		return Inventory{}, err
	}
	return Inventory{ID: id, Listed: len(components), Sync: -1}, nil
}

// FilesOf lists the ids of the files that were read as an inventory.
func (tx *Tx) FilesOf(inventory int) ([]string, error) {
	ids, err := queryColumn[string](tx, `SELECT file_id FROM sbom_files WHERE inventory_id = $1`, inventory)
	if err != nil {
		return nil, fmt.Errorf("find an inventory's files: %w", err)
	}
	return ids, nil
}

// KeepInventory marks an outdated inventory as current. It is for one whose file cannot be read again.
func (tx *Tx) KeepInventory(id int) error {
	if err := tx.exec(`UPDATE inventories SET format = $2 WHERE id = $1`, id, sbom.ComponentFormat); err != nil {
		return fmt.Errorf("keep inventory: %w", err)
	}
	return nil
}

// DeleteInventory deletes an inventory that no file uses, with its components and findings.
func (tx *Tx) DeleteInventory(id int) error {
	statements := []string{
		`DELETE FROM findings WHERE inventory_id = $1`,
		`DELETE FROM components WHERE inventory_id = $1`,
		`DELETE FROM inventories WHERE id = $1`,
	}
	for _, statement := range statements {
		if err := tx.exec(statement, id); err != nil {
			return fmt.Errorf("delete inventory: %w", err)
		}
	}
	return nil
}

// Inventory loads an inventory by its id.
func (tx *Tx) Inventory(id int) (Inventory, error) { return tx.inventory(`id = $1`, id) }

// StaleInventories returns the newest inventories that are outdated or have not been matched since the given sync.
func (tx *Tx) StaleInventories(sync, limit int) ([]Inventory, error) {
	return tx.inventories(`sync < $1 OR format < $2 ORDER BY id DESC LIMIT $3`, sync, sbom.ComponentFormat, limit)
}

// ProductsWithInventory lists the ids of the products that have an SBOM with this inventory.
func (tx *Tx) ProductsWithInventory(id int) ([]string, error) {
	const query = `
		SELECT DISTINCT a.product_id
		FROM sbom_files s JOIN evidence e ON e.file_id = s.file_id JOIN assessments a ON a.id = e.assessment_id
		WHERE s.inventory_id = $1`
	ids, err := queryColumn[string](tx, query, id)
	if err != nil {
		return nil, fmt.Errorf("find an inventory's products: %w", err)
	}
	return ids, nil
}

// CountStale counts the inventories that are outdated or have not been matched since the last sync.
func (tx *Tx) CountStale() (int, error) {
	const query = `SELECT count(*) FROM inventories WHERE sync < (SELECT max(sync) FROM feeds) OR format < $1`
	n, err := queryValue[int](tx, query, sbom.ComponentFormat)
	if err != nil {
		return 0, fmt.Errorf("count inventories: %w", err)
	}
	return n, nil
}

func (tx *Tx) inventory(where string, args ...any) (Inventory, error) {
	all, err := tx.inventories(where, args...)
	if err != nil {
		return Inventory{}, err
	}
	if len(all) == 0 {
		return Inventory{}, fmt.Errorf("load inventory: %w", ErrNotFound)
	}
	return all[0], nil
}

func (tx *Tx) inventories(where string, args ...any) ([]Inventory, error) {
	query := `SELECT id, listed, assessed, uncovered, sync, feeds, format FROM inventories WHERE ` + where
	var (
		all    []Inventory
		i      Inventory
		format int
	)
	columns := list(&i.ID, &i.Listed, &i.Assessed, asJSON(&i.Uncovered), &i.Sync, asJSON(&i.Feeds), &format)
	err := tx.each(query, args, columns, func() {
		i.Outdated = format < sbom.ComponentFormat
		if i.Outdated {
			i.Sync = 0
		}
		all = append(all, i)
	})
	if err != nil {
		return nil, fmt.Errorf("load inventory: %w", err)
	}
	return all, nil
}
