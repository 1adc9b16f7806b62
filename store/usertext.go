package store

import (
	"strings"

	"prodsec/rules/redact"
)

// userText names the columns of one table that can hold what people have typed.
// Each list of columns is separated by spaces.
type userText struct {
	table string
	// keys are the one or two columns that identify a row.
	keys string
	// text are columns of plain text, and json are columns of JSON.
	// records are columns of JSON with ids and states that the program relies on.
	text, json, records string
}

// erasable lists every column that a redaction can erase from. A test checks it against the schema.
var erasable = []userText{
	{table: "products", keys: "id", text: "type environment channel repository_url test_url", records: "dismissals"},
	{table: "owners", keys: "product_id position", text: "name email slack_id"},
	{table: "labels", keys: "product_id position", text: "name value"},
	{table: "owner_requests", keys: "id", text: "reason", json: "asker decided_by"},
	{table: "assessments", keys: "id", json: "assignee request"},
	{table: "files", keys: "id", text: "name", json: "uploaded_by"},
	{table: "evidence", keys: "id", text: "url text reason scope", json: "submitted_by reviewed_by", records: "clues"},
	{table: "services", keys: "assessment_id name", text: "reason", json: "changed_by"},
	{table: "waivers", keys: "id", text: "reason decision_reason", json: "requested_by decided_by"},
	{
		table:   "sign_offs",
		keys:    "id",
		text:    "revoked_reason",
		json:    "signed_by revoked_by",
		records: "facts verdict scan timeline",
	},
	{table: "history", keys: "product_id revision", text: "summary reason", json: "actor fields"},
	{table: "triages", keys: "product_id number", records: "content"},
	{table: "test_findings", keys: "number version", text: "tool scope rule path title details justification"},
	{table: "test_finding_events", keys: "finding number", text: "reason", json: "actor"},
	{table: "test_runs", keys: "number", text: "tool scope", json: "uploaded_by"},
	{table: "unnamed_runs", keys: "first_finding", text: "tool scope"},
	{table: "scan_scopes", keys: "number", text: "scope"},
	{table: "fix_requests", keys: "id product_id", records: "told answer"},
	{table: "comments", keys: "id", text: "text", json: "written_by"},
	{table: "sbom_files", keys: "file_id", json: "subject"},
	{table: "vex_files", keys: "file_id", records: "statements"},
	{table: "file_texts", keys: "file_id", text: "source"},
	{table: "documents", keys: "number", text: "name name_key text"},
	{table: "controls", keys: "number", text: "framework title description owner", json: "mappings"},
	{table: "tokens", keys: "id", json: "person"},
	{table: "audit", keys: "seq", text: "operator tool detail", json: "actor arguments"},
	{table: "receipts", keys: "id", json: "result"},
	{table: "jobs", keys: "id", text: "error", json: "payload"},
	{table: "proposals", keys: "id", json: "asker arguments preview"},
	{table: "turns", keys: "id", json: "content"},
	{table: "subscriptions", keys: "channel", text: "label"},
	{table: "report_subscriptions", keys: "channel", text: "label"},
	{table: "digests", keys: "channel", json: "listed"},
}

// identifying lists the columns in which people's text is also an identifier, and so cannot be erased.
var identifying = []userText{
	{table: "products", keys: "id", text: "id name"},
	{table: "versions", keys: "product_id", text: "name"},
	{table: "components", keys: "name", text: "name version"},
	{table: "policies", keys: "digest", text: "text"},
}

// keyColumns returns the same column twice for a table whose key has only one.
func (u userText) keyColumns() (first, second string) {
	keys := strings.Fields(u.keys)
	return keys[0], keys[len(keys)-1]
}

// erasers returns the function that erases the text from each column.
func (u userText) erasers(text redact.Text) map[string]func(string) string {
	all := map[string]func(string) string{}
	for column := range strings.FieldsSeq(u.text) {
		all[column] = text.Erase
	}
	for column := range strings.FieldsSeq(u.json) {
		all[column] = text.EraseFromJSON
	}
	for column := range strings.FieldsSeq(u.records) {
		all[column] = text.EraseFromRecord
	}
	if u.table == "audit" {
		all["arguments"] = text.EraseFromArguments
	}
	return all
}
