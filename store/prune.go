package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"prodsec/rules"
)

const (
	// Retention is how long finished jobs are kept, and so how long a repeated event is recognised.
	Retention = 30 * rules.Day
	// ConversationLifetime is how long a question is kept for follow-ups.
	ConversationLifetime = 7 * rules.Day

	pruneInterval  = time.Hour
	pruneBatchSize = 500
)

// A pruneRule says which rows of a table expire.
type pruneRule struct {
	table string
	// where is given the time that is maxAge ago as $1.
	where  string
	maxAge time.Duration
}

// pruneRules cover only rows that serve work in progress. History and the audit log are never
// pruned. Neither is a waiver's notice, since it stops the warning from being repeated.
var pruneRules = []pruneRule{
	{"jobs", "done_at > 0 AND done_at < $1", Retention},
	{"receipts", "at < $1", 2 * Retention}, // they must outlive their jobs
	{"proposals", "expires_at < $1", Retention},
	{"notices", "batch <> '' AND waiver_id = '' AND at < $1", Retention},
	{"turns", "at < $1", ConversationLifetime},
}

// Prune deletes finished jobs, old conversations, and the copies of findings that ended versions do not need.
func (db *DB) Prune(ctx context.Context) error {
	for _, rule := range pruneRules {
		if err := db.prune(ctx, rule); err != nil {
			return fmt.Errorf("prune %s: %w", rule.table, err)
		}
	}
	if err := db.pruneTestFindings(ctx); err != nil {
		return fmt.Errorf("prune test findings: %w", err)
	}
	return nil
}

// prune finds the expired rows without the write lock, and deletes them in small batches.
func (db *DB) prune(ctx context.Context, rule pruneRule) error {
	expired, err := ReadValue(ctx, db, func(tx *Tx) ([]string, error) {
		cutoff := tx.Now.Add(-rule.maxAge)
		return queryColumn[string](tx, `SELECT id FROM `+rule.table+` WHERE `+rule.where, at(cutoff))
	})
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(expired, pruneBatchSize) {
		if err := db.Write(ctx, func(tx *Tx) error { return tx.deleteRows(rule.table, ids) }); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) deleteRows(table string, ids []string) error {
	for _, id := range ids {
		if err := tx.exec(`DELETE FROM `+table+` WHERE id = $1`, id); err != nil {
			return err
		}
	}
	return nil
}

// PruneHourly prunes now, and then every hour until ctx ends.
func (db *DB) PruneHourly(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		if err := db.Prune(ctx); err != nil && ctx.Err() == nil {
			log.Error("cannot prune", "error", err)
		}
		select {
		case <-time.After(pruneInterval):
		case <-ctx.Done():
		}
	}
}
