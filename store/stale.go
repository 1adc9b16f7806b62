package store

// This file has the triggers that mark a product as stale in the index of standings. The database runs them,
// so no write can forget to.

import (
	"fmt"
	"strings"
)

// A watchedTable is one that standings are built from.
type watchedTable struct {
	name string
	// product is the id of the product of a changed row r. It may read joins, in which r meets where.
	product, joins, where string
}

func ofProduct(table string) watchedTable { return watchedTable{name: table, product: "r.product_id"} }

func ofAssessment(table string) watchedTable {
	return watchedTable{name: table, product: "a.product_id", joins: "assessments a", where: "a.id = r.assessment_id"}
}

func ofFile(table, column string) watchedTable {
	return watchedTable{
		name:    table,
		product: "a.product_id",
		joins:   "evidence e, assessments a",
		where:   "e.file_id = r." + column + " AND a.id = e.assessment_id",
	}
}

// watchedTables has every table that a standing may depend on, which a test checks. The one exception is findings,
// which has too many rows: whatever changes them must also update their inventory.
var watchedTables = []watchedTable{
	{name: "products", product: "r.id"},
	ofProduct("versions"), ofProduct("owners"), ofProduct("assessments"), ofProduct("triages"),
	ofProduct("scan_scopes"), ofProduct("labels"),
	ofAssessment("evidence"), ofAssessment("services"), ofAssessment("waivers"), ofAssessment("sign_offs"),
	ofAssessment("task_times"),
	ofFile("files", "id"), ofFile("sbom_files", "file_id"),
	{
		name:    "inventories",
		product: "a.product_id",
		joins:   "sbom_files s, evidence e, assessments a",
		where:   "s.inventory_id = r.id AND e.file_id = s.file_id AND a.id = e.assessment_id",
	},
}

// triggerEvents are the changes that are watched. No row moves to another product, so an update needs only the new one.
var triggerEvents = []struct{ verb, row string }{{"insert", "NEW"}, {"update", "NEW"}, {"delete", "OLD"}}

const (
	markColumns = `stale_products (product_id, changes, valid_from, valid_until) `
	insertMark  = `INSERT INTO ` + markColumns
	updateMark  = ` ON CONFLICT (product_id) DO UPDATE SET changes = stale_products.changes + 1, valid_until = 0`
)

func (t watchedTable) trigger(verb string) string { return "stale_" + t.name + "_" + verb }

// sqliteTriggers run for each row.
func (t watchedTable) sqliteTriggers() string {
	mark := `VALUES (` + t.product + `, 1, 0, 0)`
	if t.joins != "" {
		mark = `SELECT ` + t.product + `, 1, 0, 0 FROM ` + t.joins + ` WHERE ` + t.where
	}
	var script strings.Builder
	for _, e := range triggerEvents {
		body := insertMark + strings.ReplaceAll(mark, "r.", e.row+".") + updateMark
		const format = "DROP TRIGGER IF EXISTS %[1]s; CREATE TRIGGER %[1]s AFTER %s ON %s BEGIN %s; END;\n"
		fmt.Fprintf(&script, format, t.trigger(e.verb), e.verb, t.name, body)
	}
	return script.String()
}

// postgresTriggers run once for each statement. One that exists is kept, since dropping it would stop every reader.
func (t watchedTable) postgresTriggers() string {
	mark := `SELECT DISTINCT ` + t.product + `, 1, 0, 0 FROM changed r`
	if t.joins != "" {
		mark += `, ` + t.joins + ` WHERE ` + t.where
	}
	// The function's plan is kept, and may be made while the tables are still small enough to scan.
	const function = `
		CREATE OR REPLACE FUNCTION stale_%s() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off
		AS $$ BEGIN %s; RETURN NULL; END $$;`
	const trigger = `
		DO $$ BEGIN
			CREATE TRIGGER %s AFTER %s ON %[3]s REFERENCING %[4]s TABLE AS changed
			FOR EACH STATEMENT EXECUTE FUNCTION stale_%[3]s();
		EXCEPTION WHEN duplicate_object THEN NULL;
		END $$;`
	var script strings.Builder
	fmt.Fprintf(&script, function, t.name, insertMark+mark+updateMark)
	for _, e := range triggerEvents {
		fmt.Fprintf(&script, trigger, t.trigger(e.verb), e.verb, t.name, e.row)
	}
	return script.String()
}

func (tx *Tx) createTriggers() error {
	var script strings.Builder
	for _, t := range watchedTables {
		if tx.db.postgres {
			script.WriteString(t.postgresTriggers())
		} else {
			script.WriteString(t.sqliteTriggers())
		}
	}
	return tx.connection.run(tx.ctx, script.String())
}

// dropStandings empties the index and drops its triggers, for a migration or a restore. The next refresh makes both.
func (tx *Tx) dropStandings() error {
	hasIndex, err := tx.hasTable("standing_basis")
	if err != nil || !hasIndex {
		return err
	}
	var script strings.Builder
	for _, t := range watchedTables {
		if tx.db.postgres {
			fmt.Fprintf(&script, "DROP FUNCTION IF EXISTS stale_%s CASCADE;\n", t.name)
			continue
		}
		for _, e := range triggerEvents {
			fmt.Fprintf(&script, "DROP TRIGGER IF EXISTS %s;\n", t.trigger(e.verb))
		}
	}
	if err := tx.connection.run(tx.ctx, script.String()); err != nil {
		return fmt.Errorf("drop the triggers: %w", err)
	}
	return tx.clearStandings()
}
