package product_test

import (
	"fmt"
	"testing"

	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func TestProductsArePagedAndSearchedLiterally(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for arguments, want := range map[string]string{
		`{"offset": 8, "limit": 5}`: "10 PROD-009 PROD-010",
		`{"query": "BOB"}`:          "1 PROD-002",
		`{"query": "%"}`:            "0",
	} {
		list := f.Do(Member, "list_products", arguments).(product.List)
		got := fmt.Sprint(list.Total)
		for _, p := range list.Products {
			got += " " + p.ProductID
		}
		Same(t, arguments, got, want)
	}
}
