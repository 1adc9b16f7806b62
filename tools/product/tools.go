// Package product has the tools that register, change, list, import and export products.
//
// save_product, reassign_owner and import_products all change a product through a productEdit, so the same checks
// apply to each of them.
package product

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{
		getProduct,
		getHistory,
		listProducts,
		saveProduct,
		reassignOwner,
		listNames,
		importProducts,
		exportProducts,
	}
}
