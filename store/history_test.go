package store

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
	"prodsec/rules/redact"
)

// recordRename stores a product that was renamed from oldName to Globe.
func recordRename(t *testing.T, f *fixture, oldName string) Event {
	t.Helper()
	fields, err := json.Marshal(DetailsChange{OldName: oldName, NewName: "Globe"})
	must(t, err)
	event := Event{
		Revision: 1,
		Kind:     EventDetails,
		Summary:  "changed the name from " + oldName + " to Globe",
		Action:   DetailsChanged,
		Fields:   fields,
	}
	product := rules.Product{ID: "PROD-001", Name: "Globe"}
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		must(t, tx.SaveProduct(product, rules.Version{Answers: rules.Answers{}}, nil))
		return tx.Record(&product, event)
	}))
	return event
}

func historyOf(t *testing.T, f *fixture, productID string) []Event {
	t.Helper()
	return read(t, f.DB, func(tx *Tx) ([]Event, error) { return tx.History(productID, 0, 1000) })
}

func TestAnEventsDataSurvivesABackupAndStaysOutOfItsJSON(t *testing.T) {
	f := open(t)
	event := recordRename(t, f, "Atlas")
	backup := filepath.Join(t.TempDir(), "backup.db")
	must(t, f.Backup(t.Context(), backup))
	restored := open(t)
	must(t, restored.restore(t.Context(), backup, AuditRecord{}))

	for _, db := range []*fixture{f, restored} {
		if diff := cmp.Diff([]Event{event}, historyOf(t, db, "PROD-001")); diff != "" {
			t.Error(diff)
		}
	}

	encoded, err := json.Marshal(event)
	must(t, err)
	if text := string(encoded); strings.Contains(text, DetailsChanged) || strings.Contains(text, "old_name") {
		t.Errorf("got %s", text)
	}
}

func TestRedactionErasesAnEventsData(t *testing.T) {
	for _, secret := range []string{"kraken", `R&D <"kraken"> a\b`, "税務部門"} {
		f := open(t)
		recordRename(t, f, "Atlas "+secret)
		text, err := redact.New(strings.ToUpper(secret))
		must(t, err)
		must(t, f.Write(t.Context(), func(tx *Tx) error {
			_, err := tx.Redact(text)
			return err
		}))

		event := historyOf(t, f, "PROD-001")[0]
		if event.Summary != "changed the name from Atlas [redacted] to Globe" {
			t.Errorf("%s: got %s", secret, event.Summary)
		}
		if string(event.Fields) != `{"old_name":"Atlas [redacted]","new_name":"Globe"}` {
			t.Errorf("%s: got %s", secret, event.Fields)
		}
	}
}

func TestRedactionLeavesNoPiecesOfATextThatSpansFields(t *testing.T) {
	f := open(t)
	recordRename(t, f, "Kraken")
	text, err := redact.New("Kraken to Globe")
	must(t, err)
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		_, err := tx.Redact(text)
		return err
	}))

	event := historyOf(t, f, "PROD-001")[0]
	if event.Summary != "changed the name from [redacted]" || event.Action != "" || len(event.Fields) > 0 {
		t.Errorf("got %q, %q, %s", event.Summary, event.Action, event.Fields)
	}
	if names := read(t, f.DB, (*Tx).FormerNames); len(names) > 0 {
		t.Errorf("former names: %v", names)
	}
}

func TestUpgradeGivesEarlierRenamesTheirData(t *testing.T) {
	const (
		insertProduct = `
			INSERT INTO products (id, id_key, name, name_key, type, environment, channel, repository_url, test_url,
				version, created_at)
			VALUES ($1, $1, $2, $2, '', '', '', '', '', '', 0)`
		insertEvent = `INSERT INTO history VALUES ($1, $2, 0, '{}', '', 'details', '', $3, '')`
	)
	events := []struct{ product, summary, wantFields string }{
		{"A", "registered Order to Cash", ""},
		{
			"A",
			"changed the name from Order to Cash to Cash, the type, the type, the test URL",
			`{"old_name":"Order to Cash","new_name":"Cash, the type","fields":["type","test URL"]}`,
		},
		{"A", "changed the channel", ""},
		{"A", "changed the name from Cash, the type to Cash", `{"old_name":"Cash, the type","new_name":"Cash"}`},
		{"B", "changed the name from Atlas to [redacted]", ""},
		{"B", "changed the name from [redacted]Chart to Globe", `{"old_name":"[redacted]Chart","new_name":"Globe"}`},
	}
	earlier := openAtSchema(t, 13)
	earlier.exec(t, insertProduct, "A", "Cash")
	earlier.exec(t, insertProduct, "B", "Globe")
	for i, e := range events {
		earlier.exec(t, insertEvent, e.product, i+1, e.summary)
	}

	upgraded := openAt(t, earlier.address)
	for i, want := range events {
		got := read(t, upgraded.DB, func(tx *Tx) ([]Event, error) { return tx.History(want.product, i, i+1) })[0]
		wantAction := DetailsChanged
		if want.wantFields == "" {
			wantAction = ""
		}
		if got.Summary != want.summary || got.Action != wantAction || string(got.Fields) != want.wantFields {
			t.Errorf("%q: got %q, %q, %s", want.summary, got.Summary, got.Action, got.Fields)
		}
	}

	want := []Listing{
		{ID: "A", Name: "Cash, the type"},
		{ID: "A", Name: "Order to Cash"},
		{ID: "B", Name: "[redacted]Chart"},
	}
	if diff := cmp.Diff(want, read(t, upgraded.DB, (*Tx).FormerNames)); diff != "" {
		t.Error(diff)
	}
}
