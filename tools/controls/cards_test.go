package controls_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/config"
	. "prodsec/tools/toolstest"
)

func TestSearchCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Reviewer, "search_controls", `{"query": "missing S3 access logging"}`)
	f.GoldenCall(Reviewer, "search_controls", `{"query": "missing S3 access logging", "limit": 2}`, "paged")
	f.GoldenCall(Reviewer, "search_controls", `{"query": "2fa"}`, "in_place")
	f.GoldenCall(Reviewer, "search_controls", `{"query": "zebras"}`, "empty")
}

func TestGapCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Reviewer, "list_gaps", `{}`)
	f.GoldenCall(Reviewer, "list_gaps", `{"framework": "NIST", "offset": 1, "limit": 1}`, "paged")
}

func TestControlCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Reviewer, "get_control", `{"control_id": "AU-2"}`)

	f.Gate.SetPolicy(Policy(t, string(config.DefaultPolicy)+"services: [{name: DAST, controls: [SA-11]}]\n"))
	const waiver = `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"}`
	f.Do(Alice, "request_waiver", waiver)
	f.Do(Reviewer, "decide_waiver", `{"waiver_id": "WVR-004", "decision": "grant"}`)
	f.GoldenCall(Reviewer, "get_control", `{"control_id": "SA-11"}`, "evidenced")

	var file strings.Builder
	file.WriteString("id,title,mappings\nHUB-1,Hub,ISO-9.9\n")
	for i := range 13 {
		fmt.Fprintf(&file, "SPOKE-%d,Spoke,HUB-1\n", i+1)
	}
	f.Do(Admin, "import_controls", importArguments(t, file.String()))
	f.GoldenCall(Reviewer, "get_control", `{"control_id": "HUB-1"}`, "many_mappings")
}

func TestUpdateCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const update = `{"control_id": "AU-2", "status": "implemented", "owner": "none", "title": "Logging",
		"description": "Log events.", "mappings": ["CIS-8.2"]}`
	f.GoldenProposal(Reviewer, "update_control", update)
	f.GoldenCall(Reviewer, "update_control", update)
	f.GoldenCall(Reviewer, "update_control", update, "unchanged")
}

func TestImportCard(t *testing.T) {
	t.Parallel()
	const file = "id,status,colour\nNIST-AU-2,implemented,red\nISO-8.10,partial,blue\n"
	Sample(t).GoldenCall(Admin, "import_controls", importArguments(t, file))
}
