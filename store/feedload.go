package store

import (
	"errors"
	"fmt"
)

// A Load is the rows of one feed that were read together.
type Load struct {
	Feed   Feed   `json:"feed"`
	Origin Origin `json:"origin"`
}

// An Origin tells whether a feed's file is the one that has been loaded.
type Origin struct {
	// Address is a digest of the address that ETag and LastModified came from.
	Address      string `json:"address,omitempty"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	// Digest is the digest of the file's content.
	Digest string `json:"digest"`
}

// BeginLoad returns the number under which to stage one feed's rows. Nothing reads them until [Tx.PutInForce].
func (tx *Tx) BeginLoad(sync int) (int, error) {
	if err := tx.RenewFeedLease(sync); err != nil {
		return 0, err
	}
	return tx.addLoad(sync)
}

func (tx *Tx) addLoad(sync int) (int, error) {
	load, err := tx.nextNumber("load")
	if err != nil {
		return 0, err
	}
	if err := tx.exec(`INSERT INTO loads (id, sync) VALUES ($1, $2)`, load, sync); err != nil {
		return 0, fmt.Errorf("begin load: %w", err)
	}
	return load, nil
}

// EndLoad is called once all of a feed's rows are staged.
func (tx *Tx) EndLoad(f Feed) error {
	if f.IsOSV() {
		return tx.replan(f.Records, "advisories", "advisory_aliases", "ratings")
	}
	return tx.replan(f.Records, "ratings")
}

// SaveLoad stores l as the description of the load whose number is l.Feed.Load.
func (tx *Tx) SaveLoad(l Load) error {
	if err := tx.exec(`UPDATE loads SET content = $2 WHERE id = $1`, l.Feed.Load, asJSON(&l)); err != nil {
		return fmt.Errorf("save load: %w", err)
	}
	return nil
}

// FindLoad returns what [Tx.SaveLoad] stored.
func (tx *Tx) FindLoad(id int) (Load, error) {
	var l Load
	if err := tx.one(`SELECT content FROM loads WHERE id = $1`, list(id), asJSON(&l)); err != nil {
		return Load{}, fmt.Errorf("find load: %w", err)
	}
	l.Feed.Load = id
	return l, nil
}

// How many rows of each table one call deletes, which keeps its transaction short. PostgreSQL only marks them.
const (
	sweepBatchSize         = 2000
	sweepBatchSizePostgres = 20_000
)

// A loadTable holds a load's rows. It has an index on load_id and key.
type loadTable struct{ name, key string }

var loadTables = []loadTable{
	{"advisories", "package"},
	{"advisory_aliases", "alias"},
	{"ratings", "cve"},
}

// DeleteUnusedLoads deletes some rows of the loads that are not in force and whose sync is over.
// It reports whether there may be more.
func (tx *Tx) DeleteUnusedLoads() (bool, error) {
	const unusedLoad = `
		SELECT id FROM loads
		WHERE id NOT IN (SELECT load_id FROM feeds) AND sync NOT IN (SELECT sync FROM feed_holds)
		LIMIT 1`
	load, err := queryValue[int](tx, unusedLoad)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("find old advisories: %w", err)
	}
	if err := tx.sweepLoad(load); err != nil {
		return false, fmt.Errorf("delete old advisories: %w", err)
	}
	return true, nil
}

// sweepLoad deletes a batch of the load's rows, or the load itself if it has none left.
func (tx *Tx) sweepLoad(load int) error {
	const deleteBatch = `
		DELETE FROM %[1]s
		WHERE load_id = $1 AND %[2]s <= (
			SELECT max(k) FROM (SELECT %[2]s AS k FROM %[1]s WHERE load_id = $1 ORDER BY k LIMIT $2) first)`
	limit := sweepBatchSize
	if tx.db.postgres {
		limit = sweepBatchSizePostgres
	}
	hadRows := false
	err := Together(tx, loadTables, func(t loadTable) error {
		deleted, err := tx.change(fmt.Sprintf(deleteBatch, t.name, t.key), load, limit)
		hadRows = hadRows || deleted
		return err
	})
	if err != nil || hadRows {
		return err
	}
	return tx.exec(`DELETE FROM loads WHERE id = $1`, load)
}
