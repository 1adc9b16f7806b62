// Package product has the tools that register, change, list, import and export products.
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
		findMentions,
		importProducts,
		exportProducts,
	}
}
