package clitest

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"prodsec/cmd/bot/subjects"
	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/storetest"
	"prodsec/tools"
	"prodsec/tools/admin"
)

// SkipOnPostgres skips a test that needs the database to be a SQLite file.
func SkipOnPostgres(tb testing.TB) {
	tb.Helper()
	if storetest.OnPostgres() {
		tb.Skip("it needs SQLite's file")
	}
}

// DBAddress returns the address of the program's database.
func (h *Harness) DBAddress() string {
	return cmp.Or(h.Env["PRODSEC_DB"], filepath.Join(h.Dir, "prodsec.db"))
}

// DB opens the program's database a second time, until the test ends.
func (h *Harness) DB() *store.DB {
	h.TB.Helper()
	if h.db != nil {
		return h.db
	}
	db, err := store.Open(h.TB.Context(), h.DBAddress(), h.Now)
	if err != nil {
		h.TB.Fatal(err)
	}
	h.TB.Cleanup(func() { _ = db.Close() })
	h.db = db
	return db
}

// DBBytes returns the content of SQLite's file and of its journal. On PostgreSQL, it is empty.
func (h *Harness) DBBytes() string {
	h.TB.Helper()
	paths, err := filepath.Glob(filepath.Join(h.Dir, "prodsec.db*"))
	if err != nil {
		h.TB.Fatal(err)
	}
	var content strings.Builder
	for _, path := range paths {
		content.WriteString(ReadFile(h.TB, path))
	}
	return content.String()
}

// AuditRecords returns the audit log's records of one tool, oldest first.
func (h *Harness) AuditRecords(tool string) []store.AuditRecord {
	h.TB.Helper()
	var records []store.AuditRecord
	collect := func(record store.AuditRecord) {
		if record.Tool == tool {
			records = append(records, record)
		}
	}
	if err := h.DB().FoldPending(h.TB.Context()); err != nil {
		h.TB.Fatal(err)
	}
	err := h.DB().Read(h.TB.Context(), func(tx *store.Tx) error { return tx.AuditLog(collect) })
	if err != nil {
		h.TB.Fatal(err)
	}
	return records
}

// Drain waits until no job is left in any queue.
func (h *Harness) Drain() {
	h.TB.Helper()
	h.WaitFor("the queues to empty", h.queuesAreEmpty)
}

func (h *Harness) queuesAreEmpty() bool {
	var stats store.Stats
	err := h.DB().Read(h.TB.Context(), func(tx *store.Tx) (err error) {
		stats, err = tx.Stats()
		return err
	})
	if err != nil {
		return false // the server may be restarting
	}
	return !slices.ContainsFunc(stats.Queues, func(q store.QueueStats) bool { return q.Waiting > 0 })
}

// Config loads the settings as the program does.
func (h *Harness) Config() config.Config {
	h.TB.Helper()
	c, err := config.Load(h.Dir, h.getenv)
	if err != nil {
		h.TB.Fatal(err)
	}
	return c
}

// Gate returns a gate with every subject's tools over the program's database, for a test that needs a typed result
// or must not time a door. The context's caller has the rights of the local operator.
func (h *Harness) Gate() (context.Context, *tools.Gate) {
	h.TB.Helper()
	c := h.Config()
	policy, err := c.Policy()
	if err != nil {
		h.TB.Fatal(err)
	}
	settings := tools.Settings{Policy: policy, Zone: c.Zone, AllowSelfApproval: c.AllowSelfApproval, Release: version}
	log := slog.New(slog.NewTextHandler(h.TB.Output(), nil))
	definitions := subjects.Tools("", func() admin.Process { return admin.Process{} })

	operator := tools.Caller{
		Person: rules.Person{Account: "operator"},
		Role:   tools.Admin,
		Door:   "cli",
		Reach:  tools.Read | tools.Write | tools.Approve | tools.Direct | tools.Local,
	}
	return tools.WithCaller(h.TB.Context(), operator), tools.NewGate(h.DB(), settings, log, definitions)
}
