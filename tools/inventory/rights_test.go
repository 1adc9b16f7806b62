package inventory_test

import (
	"testing"

	"prodsec/tools/inventory"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, inventory.Tools(), map[string]Rights{
		"retire_product": {Arguments: `{"product_id": "PROD-003", "reason": "Shut down"}`, Granted: Approvers},
		"restore_product": {
			Arguments: `{"product_id": "PROD-003"}`,
			Granted:   Approvers,
			Prepare:   func(f *Fixture) { retire(f, "PROD-003") },
		},
		"preview_merge": {
			Arguments: `{"product_id": "PROD-003", "into": "PROD-001"}`,
			Granted:   Approvers + " as-admin",
		},
		"merge_products": {Arguments: `{"from": "PROD-009", "into": "PROD-003"}`, Granted: Approvers},
	})
}
