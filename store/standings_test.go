package store

import (
	"errors"
	"slices"
	"testing"
	"time"

	"prodsec/store/storetest"
)

const testBasis = "a basis"

// openIndexed restores a released database, and gives it an index in which nothing is stale.
func openIndexed(t *testing.T, schema int64) *fixture {
	t.Helper()
	address := storetest.Address(t)
	must(t, Restore(t.Context(), address, unpackReleased(t, schema), time.Now, AuditRecord{}))
	f := openAt(t, address)
	must(t, f.Write(t.Context(), func(tx *Tx) error { return tx.BeginStandings(testBasis) }))
	must(t, f.saveRefresh(t, f.beginRefresh(t)))
	return f
}

func (f *fixture) staleProducts(t *testing.T) []string {
	t.Helper()
	return read(t, f.DB, func(tx *Tx) (Standings, error) { return tx.Standings(testBasis) }).Stale
}

func (f *fixture) beginRefresh(t *testing.T) *Refresh {
	t.Helper()
	stale := f.staleProducts(t)
	return read(t, f.DB, func(tx *Tx) (*Refresh, error) { return tx.BeginRefresh(testBasis, stale, nil) })
}

func (f *fixture) saveRefresh(t *testing.T, r *Refresh) error {
	return f.Write(t.Context(), func(tx *Tx) error { return tx.SaveRefresh(r) })
}

func (f *fixture) wantStale(t *testing.T, when string, want ...string) {
	t.Helper()
	if got := f.staleProducts(t); !slices.Equal(got, want) {
		t.Errorf("%s, %v are stale, want %v", when, got, want)
	}
}

// A tool's write usually changes several tables, so only a bare statement shows that each has its own trigger.
func TestEachWatchedTableMarksItsProducts(t *testing.T) {
	t.Parallel()
	direct := func(table string) string { return `SELECT product_id FROM ` + table }
	assessed := func(table string) string {
		return direct(`assessments WHERE id IN (SELECT assessment_id FROM ` + table + `)`)
	}
	withSBOM := assessed(`evidence WHERE file_id IN (SELECT file_id FROM sbom_files)`)
	tables := map[string]struct{ column, products string }{
		"products":    {"name", `SELECT id FROM products`},
		"versions":    {"answers", direct("versions")},
		"owners":      {"until", direct("owners")},
		"assessments": {"status", direct("assessments")},
		"triages":     {"product_id", direct("triages")},
		"scan_scopes": {"state", direct("scan_scopes")},
		"labels":      {"until", direct("labels")},
		"evidence":    {"review", assessed("evidence")},
		"services":    {"status", assessed("services")},
		"waivers":     {"state", assessed("waivers")},
		"sign_offs":   {"revoked_at", assessed("sign_offs")},
		"task_times":  {"until", assessed("task_times")},
		"files":       {"name", assessed(`evidence WHERE file_id IS NOT NULL`)},
		"sbom_files":  {"inventory_id", withSBOM},
		"inventories": {"assessed", withSBOM},
	}

	hasRows := map[string]bool{}
	for _, schema := range []int64{13, 19, 29} {
		f := openIndexed(t, schema)
		for name, table := range tables {
			want := readColumn[string](t, f.DB, table.products)
			slices.Sort(want)
			hasRows[name] = hasRows[name] || len(want) > 0

			f.exec(t, `UPDATE `+name+` SET `+table.column+` = `+table.column)
			f.wantStale(t, "after an update of "+name, slices.Compact(want)...)
			must(t, f.saveRefresh(t, f.beginRefresh(t)))
		}
	}
	for _, table := range watchedTables {
		if !hasRows[table.name] {
			t.Errorf("no row of %s was changed", table.name)
		}
	}
}

const (
	insertLabel = `INSERT INTO labels (product_id, position, name, value, since, until) VALUES ($1, 99, 'a', 'b', 1, 0)`
	deleteLabel = `DELETE FROM labels WHERE product_id = $1 AND position = 99`
)

func TestAProductThatChangesDuringARefreshStaysStale(t *testing.T) {
	t.Parallel()
	f := openIndexed(t, 29)
	f.exec(t, insertLabel, "PROD-001")
	f.exec(t, insertLabel, "PROD-002")
	f.wantStale(t, "after two inserts", "PROD-001", "PROD-002")

	refresh := f.beginRefresh(t)
	f.exec(t, deleteLabel, "PROD-002")
	f.exec(t, insertLabel, "PROD-003")
	must(t, f.saveRefresh(t, refresh))
	f.wantStale(t, "after the refresh", "PROD-002", "PROD-003")
}

func TestAnOvertakenRefreshIsNotSaved(t *testing.T) {
	t.Parallel()
	f := openIndexed(t, 29)
	f.exec(t, insertLabel, "PROD-001")
	slow := f.beginRefresh(t)
	must(t, f.saveRefresh(t, f.beginRefresh(t)))
	f.exec(t, deleteLabel, "PROD-001") // its count of changes is again the one that slow has seen

	if err := f.saveRefresh(t, slow); !errors.Is(err, ErrOvertaken) {
		t.Errorf("got %v, want %v", err, ErrOvertaken)
	}
	f.wantStale(t, "after both", "PROD-001")
}

func TestEntriesAreGoodOnlyForTheirTime(t *testing.T) {
	t.Parallel()
	f := openIndexed(t, 29)
	f.exec(t, insertLabel, "PROD-001")
	refresh := f.beginRefresh(t)
	refresh.Validities["PROD-001"] = Validity{From: f.Now(), Until: f.Now().Add(time.Nanosecond)}
	must(t, f.saveRefresh(t, refresh))
	f.wantStale(t, "at the start")

	f.advance(time.Millisecond)
	f.wantStale(t, "at the end", "PROD-001")
	f.advance(-2 * time.Millisecond)
	f.wantStale(t, "before the start", "PROD-001")
}

func TestScrubOnPostgresRewritesTheIndex(t *testing.T) {
	needPostgres(t)
	f := open(t)
	const selectFile = `SELECT CAST(pg_relation_filenode('standing_pages') AS BIGINT)`
	before := readColumn[int64](t, f.DB, selectFile)
	must(t, f.Scrub(t.Context()))
	if slices.Equal(before, readColumn[int64](t, f.DB, selectFile)) {
		t.Error("the file that had the deleted pages is still in use")
	}
}
