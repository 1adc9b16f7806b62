package owners_test

import (
	"testing"

	"prodsec/tools/owners"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	aliceAsks := func(f *Fixture) { f.Do(Alice, "request_ownership", `{"product_id": "PROD-003"}`) }
	CheckRights(t, owners.Tools(), map[string]Rights{
		"add_owner": {
			Arguments: `{"product_id": "PROD-003", "person": "dana@example.com"}`,
			Granted:   Insiders,
		},
		"request_ownership":   {Arguments: `{"product_id": "PROD-001"}`, Granted: Members},
		"list_owner_requests": {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		"get_owner_request":   {Arguments: `{"request_id": "OWN-001"}`, Granted: Insiders, Prepare: aliceAsks},
		"decide_owner_request": {
			Arguments: `{"request_id": "OWN-001", "decision": "grant"}`,
			Granted:   "owner reviewer owning-reviewer admin",
			Prepare:   aliceAsks,
		},
	})
}
