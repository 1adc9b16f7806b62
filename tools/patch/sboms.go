package patch

import (
	"prodsec/store"
	"prodsec/tools"
)

// CompareInventories lists the packages that came, went or changed their version between two SBOMs.
func CompareInventories(c *tools.Context, before, after int) (Some[ComponentChange], error) {
	load := func(inventory int) (contents, error) { return inventoryContents(c, inventory) }
	both, err := store.Gather(c.Tx, []int{before, after}, load)
	if err != nil {
		return Some[ComponentChange]{}, err
	}
	return someOf(changedComponents(both[0].versions, both[1].versions)), nil
}
