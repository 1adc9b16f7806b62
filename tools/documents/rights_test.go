package documents_test

import (
	"testing"

	"prodsec/tools/documents"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	const guide = `{"name": "producing-an-sbom.md"}`
	CheckRights(t, documents.Tools(), map[string]Rights{
		"search_documents": {Arguments: `{"query": "SBOM"}`, Granted: Members + AndModel},
		"list_documents":   {Granted: Members + AndModel},
		"read_document":    {Arguments: guide, Granted: Members + AndModel},
		"scan_document":    {Arguments: guide, Granted: Members + AndModel},
		"edit_document":    {Arguments: `{"name": "producing-an-sbom.md", "text": "x"}`, Granted: Reviewers},
		"add_guide":        {Arguments: addGuideArguments, File: "A guide", Granted: Reviewers},
	})
}

func TestRightsOverEvidence(t *testing.T) {
	submit := func(f *Fixture) {
		f.Do(Admin, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "threat_model", "text": "Notes"}`)
	}
	read := func(arguments string) Rights {
		return Rights{Arguments: arguments, Granted: Insiders + AndModel, Prepare: submit}
	}
	CheckRights(t, documents.Tools(), map[string]Rights{
		"search_documents": read(`{"query": "notes", "product_id": "PROD-003"}`),
		"list_documents":   read(`{"product_id": "PROD-003"}`),
		"read_document":    read(`{"name": "PROD-003/threat_model.md"}`),
		"scan_document":    read(`{"name": "EVD-022"}`),
		"edit_document":    {Arguments: `{"name": "EVD-022", "text": "x"}`, Granted: Insiders, Prepare: submit},

		"add_guide": {Arguments: addGuideArguments, File: "Notes", Granted: Reviewers, Prepare: submit},
	})
}
