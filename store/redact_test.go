package store

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/rules/redact"
)

// These hold only text that the program makes, or that comes from a feed.
var (
	// programColumns do so in every table that has them.
	programColumns = strings.Fields(`
		id id_key name_key product_id assessment_id evidence_id file_id waiver_id carried_from
		version status review state kind type subject requirement target_date waiting_on party batch
		about channel digest policy door outcome salt hash seals redacted_from sha256 conversation`)
	programTables = strings.Fields(`
		counters schedules feeds loads feed_holds feed_attempts feed_source advisories advisory_aliases
		ratings inventories components findings alerts postings goose_db_version`)
	programTableColumns = strings.Fields(`
		products.open_questions comment_threads.mark comment_threads.ts
		jobs.asker documents.findings tokens.scope services.name proposals.tool versions.answers
		sbom_files.format history.action notices.task_kind notices.task_about
		file_texts.format file_texts.gap file_texts.unread_pages file_texts.pages
		products.merged_into evidence.read_with sbom_files.development contradictions_asked.field
		assessments.ended_by assessments.request_kind services.carried_version services.carried_answers
		notices.topic unnamed_runs.service scan_scopes.service
		finding_counts.fixed finding_backlogs.tallies report_subscriptions.period
		versions.test_tallies test_runs.service test_findings.service test_findings.severity
		test_findings.suppression test_findings.match_keys`)
)

func isProgramText(table, column string) bool {
	return slices.Contains(programColumns, column) ||
		slices.Contains(programTables, table) ||
		slices.Contains(programTableColumns, table+"."+column)
}

func isSearchedByRedaction(table, column string) bool {
	if table == pendingTable.name { // a redaction first moves its rows to the tables that it searches
		return true
	}
	for _, u := range slices.Concat(erasable, identifying) {
		columns := strings.Fields(u.text + " " + u.json + " " + u.records)
		if u.table == table && slices.Contains(columns, column) {
			return true
		}
	}
	return false
}

// This test makes whoever adds a column decide whether people's text can get into it.
func TestEveryTextColumnIsErasableOrKnownNotToBe(t *testing.T) {
	tables := read(t, openSQLite(t).DB, (*Tx).tables)
	checked := 0
	for _, table := range tables {
		for i, column := range table.columns {
			if table.types[i] != "TEXT" {
				continue
			}
			checked++
			if !isSearchedByRedaction(table.name, column) && !isProgramText(table.name, column) {
				t.Errorf("a redaction would miss %s.%s", table.name, column)
			}
		}
	}
	if checked == 0 {
		t.Error("found no text column")
	}
}

func TestScrubOnPostgresOutwaitsReadersAndRenewsStatistics(t *testing.T) {
	needPostgres(t)
	f := open(t)
	ctx := t.Context()
	for range 3 {
		must(t, f.Audit(ctx, AuditRecord{Detail: "a kraken"}))
	}
	f.exec(t, `ANALYZE audit`)
	text, err := redact.New("kraken")
	must(t, err)

	var readerDone atomic.Bool
	scrub := func() error {
		if err := f.Scrub(ctx); err != nil {
			return err
		}
		if !readerDone.Load() {
			return errors.New("it did not wait for the reader")
		}
		return nil
	}
	scrubbed := make(chan error, 1)
	must(t, f.Read(ctx, func(reader *Tx) error {
		must(t, reader.exec(`SELECT 1`)) // this takes the snapshot, and no lock
		must(t, f.Write(ctx, func(tx *Tx) error {
			_, err := tx.Redact(text)
			return err
		}))
		go func() { scrubbed <- scrub() }()
		time.Sleep(time.Second)
		readerDone.Store(true)
		return nil
	}))
	must(t, <-scrubbed)

	const sampled = `
		SELECT CAST(attname AS TEXT) FROM pg_stats
		WHERE schemaname = current_schema() AND CAST(most_common_vals AS TEXT) LIKE '%kraken%'`
	if columns := readColumn[string](t, f.DB, sampled); len(columns) > 0 {
		t.Errorf("the statistics of %v still have the text", columns)
	}
}
