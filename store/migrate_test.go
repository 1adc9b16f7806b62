package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/rules/sbom"
)

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	const makeNewer = `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`
	ctx := t.Context()
	running := open(t)
	running.exec(t, makeNewer)

	path := filepath.Join(t.TempDir(), "copy.db")
	file, err := Open(ctx, path, time.Now)
	must(t, err)
	must(t, file.Write(ctx, func(tx *Tx) error { return tx.exec(makeNewer) }))
	must(t, file.Close())
	before, err := os.ReadFile(path)
	must(t, err)

	for _, address := range []string{running.address, path} {
		if _, err := Open(ctx, address, time.Now); !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	if err := open(t).restore(ctx, path, AuditRecord{}); !errors.Is(err, ErrNewer) {
		t.Errorf("restore: %v", err)
	}

	after, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the file has changed")
	}
}

// releasedSchemas lists the schemas that have a database in testdata.
func releasedSchemas(t *testing.T) []int64 {
	t.Helper()
	paths, err := filepath.Glob("testdata/schema-*.db.gz")
	must(t, err)
	if len(paths) == 0 {
		t.Fatal("testdata has no databases")
	}
	schemas := make([]int64, len(paths))
	for i, path := range paths {
		_, err := fmt.Sscanf(filepath.Base(path), "schema-%d.db.gz", &schemas[i])
		must(t, err)
	}
	return schemas
}

// TestEveryEarlierSchemaOpensWhole also takes each database through a restore and a backup.
// When the tests run on PostgreSQL, that moves it there and back.
func TestEveryEarlierSchemaOpensWhole(t *testing.T) {
	for _, schema := range releasedSchemas(t) {
		t.Run(fmt.Sprint(schema), func(t *testing.T) {
			t.Parallel()
			ctx := t.Context()
			path := unpackReleased(t, schema)

			released, err := OpenWithoutMigrating(ctx, path, time.Now)
			must(t, err)
			tables := read(t, released, (*Tx).tables)
			stored := rowsOf(t, released, tables)
			beforeUpgrade := filepath.Join(t.TempDir(), "before.db")
			must(t, released.Backup(ctx, beforeUpgrade))
			must(t, released.Close())
			checkSchema(t, path, schema)
			checkSchema(t, beforeUpgrade, schema)

			restored := open(t)
			must(t, restored.restore(ctx, path, AuditRecord{}))
			backup := filepath.Join(t.TempDir(), "backup.db")
			must(t, restored.Backup(ctx, backup))
			if err := restored.restore(ctx, path, AuditRecord{}); !errors.Is(err, ErrNotEmpty) {
				t.Errorf("a second restore: %v", err)
			}

			upgraded := map[string]*fixture{
				"in place":  openAt(t, path),
				"restored":  restored,
				"backed up": openAt(t, backup),
			}
			for name, f := range upgraded {
				t.Run(name, func(t *testing.T) {
					checkHasRows(t, f.DB, tables, stored)
					checkSampleLoads(t, f.DB, schema)
					checkRecord(t, f.DB)
				})
			}
		})
	}
}

func checkSchema(t *testing.T, path string, want int64) {
	t.Helper()
	db, err := OpenWithoutMigrating(t.Context(), path, time.Now)
	must(t, err)
	must(t, db.Close())
	if db.schema != want {
		t.Errorf("after a backup, %s has schema %d", path, db.schema)
	}
}

// rowsOf returns every row of the tables, as text.
func rowsOf(t *testing.T, db *DB, tables []table) []string {
	t.Helper()
	var rows []string
	for _, table := range tables {
		row := table.newRow()
		addRow := func() {
			text := table.name
			for i, column := range row {
				value := scannedValue(column)
				if table.columns[i] == "match_keys" { // an upgrade shortens them
					value = sarif.ParseKeys(fmt.Sprint(value))
				}
				text += fmt.Sprintf(" %#v", value)
			}
			rows = append(rows, text)
		}
		must(t, db.Read(t.Context(), func(tx *Tx) error { return tx.each(table.selectSQL(), nil, row, addRow) }))
	}
	return rows
}

func checkHasRows(t *testing.T, db *DB, tables []table, want []string) {
	t.Helper()
	got := rowsOf(t, db, tables)
	for _, row := range want {
		if !slices.Contains(got, row) {
			t.Fatalf("it lacks %.300s", row)
		}
	}
}

func checkSampleLoads(t *testing.T, db *DB, schema int64) {
	t.Helper()
	wantFound := 1
	if schema == 1 { // that database has no typed evidence
		wantFound = 0
	}
	must(t, db.Read(t.Context(), func(tx *Tx) error {
		products, err := tx.load(ProductList().selection)
		must(t, err)
		if len(products) != 10 {
			t.Fatalf("%d products", len(products))
		}
		if evidence := products[0].Assessment.Evidence; len(evidence) < 4 {
			t.Errorf("%d pieces of evidence", len(evidence))
		}

		found, _, err := tx.SearchDocuments([]string{"kraken"}, []Shelf{AllEvidence})
		must(t, err)
		if len(found) != wantFound {
			t.Errorf("%d documents", len(found))
		}
		return nil
	}))
}

// checkRecord checks the audit log's chain, and every sign-off against its seal.
func checkRecord(t *testing.T, db *DB) {
	t.Helper()
	head := checkChain(t, db)
	if last := read(t, db, (*Tx).Head); head != last {
		t.Errorf("the chain ends in %v, not %v", head, last)
	}

	seals := read(t, db, (*Tx).Seals)
	ids := read(t, db, func(tx *Tx) ([]string, error) { return tx.SignOffIDs("") })
	if len(ids) == 0 {
		t.Error("there is no sign-off")
	}
	for _, id := range ids {
		frozen := read(t, db, func(tx *Tx) (FrozenSignOff, error) { return tx.FrozenSignOff(id) })
		if !frozen.IsAsSealed(seals) {
			t.Errorf("%s is not as it was sealed", id)
		}
	}
}

func TestUpgradeKeepsWorkInProgress(t *testing.T) {
	db := openAt(t, unpackReleased(t, 13)).DB

	if unsent := readColumn[string](t, db, `SELECT id FROM notices WHERE batch = ''`); len(unsent) == 0 {
		t.Error("there is no unsent notice")
	}
	const forReviewers = `SELECT assessment_id FROM notices WHERE party = 'security'`
	assessments := readColumn[string](t, db, forReviewers)
	if len(assessments) == 0 || slices.Contains(assessments, "") {
		t.Errorf("the reviewers' notices are about %q", assessments)
	}

	pending := readColumn[string](t, db, `SELECT id FROM proposals WHERE used_at = 0`)
	if len(pending) != 1 {
		t.Fatalf("pending proposals: %v", pending)
	}
	proposal := read(t, db, func(tx *Tx) (Proposal, error) { return tx.Proposal(pending[0]) })
	if proposal.Tool != "save_product" || proposal.Asker.Email != "dev@example.com" || len(proposal.Preview) < 2 {
		t.Errorf("got %+v", proposal)
	}
}

func TestUpgradeRemembersWhereTheLastSyncWasFrom(t *testing.T) {
	for schema, want := range map[int64]string{3: "", 6: "feeds"} {
		f := openAt(t, unpackReleased(t, schema))
		if got := read(t, f.DB, (*Tx).FeedSource); got != want {
			t.Errorf("schema %d: got %q, want %q", schema, got, want)
		}
	}
}

func TestAnEarlierReleasesMavenFindingIsFoundByItsAdvisory(t *testing.T) {
	const (
		inventory = 1
		insert    = `INSERT INTO findings (inventory_id, level, package, content) VALUES ($1, 0, $2, $3)`
	)
	library := rules.Package{Ecosystem: "Maven", Name: "org.example:Kelp-Core", Version: "1.0"}
	finding := rules.Finding{Package: library, IDs: []string{"GHSA-kelp"}}
	f := openAt(t, unpackReleased(t, 6))
	f.exec(t, insert, inventory, "org.example:kelp-core", asJSON(&finding))

	advisories := []sbom.Advisory{{Ecosystem: library.Ecosystem, Name: library.Name, IDs: finding.IDs}}
	found := read(t, f.DB, func(tx *Tx) (map[int][]rules.Finding, error) { return tx.FindingsFrom(advisories) })
	if len(found[inventory]) != 1 {
		t.Errorf("got %+v", found)
	}
}
