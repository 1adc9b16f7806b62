package tools_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestNobodyCanNameAnothersFile(t *testing.T) {
	f := Sample(t)
	const alices = `{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "FILE_ID"}`
	submitted := f.TryFile(Alice, "submit_evidence", alices, "../design.pdf", "confidential")
	if submitted.Refusal != nil {
		t.Fatal(submitted.Refusal)
	}

	bobs := submitted.With("product_id", "PROD-002")
	f.Refused(tools.NotFound, Bob, bobs.Tool, string(bobs.Arguments))
	file := f.Do(Reviewer, "get_evidence_file", `{"evidence_id": "EVD-022"}`).(tools.Download)
	Same(t, "the name", file.Name, ".._design.pdf")
	Same(t, "the content", string(file.Content), "confidential")
}
