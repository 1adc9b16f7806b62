// Package inventory has the tools that retire, restore and merge products.
//
// None of them deletes or moves a row. A retired product keeps its record under its own id, and the store leaves it
// out of its lists. A merge retires one product, and first gives the other a copy of what must still be acted on.
package inventory

import "prodsec/tools"

// Tools returns the subject's tools.
func Tools() []tools.Definition {
	return []tools.Definition{retireProduct, restoreProduct, previewMerge, mergeProducts}
}
