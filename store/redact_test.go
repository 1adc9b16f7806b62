package store

import (
	"slices"
	"strings"
	"testing"
)

// TestEveryTextColumnIsErasableOrKnownNotToBe makes whoever adds a column decide whether people's text can get into it.
func TestEveryTextColumnIsErasableOrKnownNotToBe(t *testing.T) {
	const madeByProgram = `id id_key name_key product_id assessment_id evidence_id file_id waiver_id carried_from version status review state kind type
		subject requirement target_date waiting_on party batch about channel digest policy door outcome salt hash seals redacted_from sha256 conversation`
	notPeoples := strings.Fields(`counters schedules feeds advisories advisory_aliases ratings inventories components findings alerts postings goose_db_version
		jobs.asker documents.findings tokens.scope services.name proposals.tool versions.answers sbom_files.format`)
	var table, column string
	err := openSQLite(t).Read(t.Context(), func(tx *Tx) error {
		return tx.each(`SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table' AND c.type = 'TEXT'`, nil, list(&table, &column), func() {
			searched := slices.ContainsFunc(slices.Concat(erasable, identifying), func(p place) bool {
				return p.table == table && slices.Contains(strings.Fields(p.text+" "+p.json+" "+p.records), column)
			})
			if !searched && !slices.Contains(strings.Fields(madeByProgram), column) && !slices.Contains(notPeoples, table) && !slices.Contains(notPeoples, table+"."+column) {
				t.Errorf("a redaction would miss %s.%s", table, column)
			}
		})
	})
	if err != nil || table == "" {
		t.Fatal(err)
	}
}
