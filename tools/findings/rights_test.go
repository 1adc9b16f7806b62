package findings_test

import (
	"testing"

	"prodsec/tools/findings"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	const finding = `{"product_id": "PROD-003", "service": "DAST", "title": "Stored XSS", "severity": "high"}`
	addOne := func(f *Fixture) { f.Do(Admin, "add_finding", finding) }
	const upload = `{"product_id": "PROD-003", "service": "DAST", "file_id": "FILE_ID"}`

	CheckRights(t, findings.Tools(), map[string]Rights{
		"list_findings":   {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		"get_finding":     {Arguments: `{"finding_id": "FND-001"}`, Granted: Insiders + AndModel, Prepare: addOne},
		"add_finding":     {Arguments: finding, Granted: Insiders},
		"import_findings": {Arguments: upload, File: pentestSheet, Granted: Insiders},
		"report_fixed":    {Arguments: `{"finding_id": "FND-001"}`, Granted: Insiders, Prepare: addOne},
		"decide_finding":  {Arguments: decisionOn("FND-001", "fixed", ""), Granted: Approvers, Prepare: addOne},
		"add_results":     {Arguments: upload, File: scanOf(), Granted: Insiders + AndPipeline},
		"place_results":   {Granted: Members},
	})
}
