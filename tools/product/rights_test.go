package product_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	sheet := filepath.Join(t.TempDir(), "products.csv")
	if err := os.WriteFile(sheet, []byte("Name\nNew\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	CheckRights(t, product.Tools(), map[string]Rights{
		"get_product_info": {Arguments: `{"product_id": "PROD-003"}`, Granted: Members + AndModel},
		"list_products":    {Granted: Members + AndModel},
		"get_history":      {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		"save_product":     {Arguments: `{"product_id": "PROD-003", "type": "Other"}`, Granted: Insiders},
		"reassign_owner": {
			Arguments: `{"from": "carmen@example.com", "to": "bob@example.com"}`,
			Granted:   Admins,
		},
		"list_names":      {Arguments: `{"text": "is the gateway ready?"}`, Granted: Members},
		"import_products": {Arguments: `{"path": ` + strconv.Quote(sheet) + `}`, Granted: Admins},
		"export_products": {Granted: Reviewers},
	})
}
