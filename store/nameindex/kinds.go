package nameindex

import (
	"maps"
	"slices"

	"prodsec/store/codec"
)

// A Kind is the type and the environment of one product.
type Kind struct{ ProductID, Type, Environment string }

// kinds has one block, and no column.
var kinds = Table[Kind]{
	number:   3,
	code:     func(c *codec.Coder, k *Kind) { codeTexts(c, &k.ProductID, &k.Type, &k.Environment) },
	identity: func(k Kind) string { return k.ProductID },
}

// condense keeps what it takes to tell which types and environments are left after up to [MaxChanges] products have
// changed. A value that more products have will be left, so it gets one row, of no product.
func condense(all []Kind) []Kind {
	types, environments := map[string]int{}, map[string]int{}
	for _, k := range all {
		types[k.Type]++
		environments[k.Environment]++
	}
	var kept []Kind
	for _, k := range all {
		hasRareType := k.Type != "" && types[k.Type] <= MaxChanges
		hasRareEnvironment := k.Environment != "" && environments[k.Environment] <= MaxChanges
		if hasRareType || hasRareEnvironment {
			kept = append(kept, k)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if types[name] > MaxChanges {
			kept = append(kept, Kind{Type: name})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(environments)) {
		if environments[name] > MaxChanges {
			kept = append(kept, Kind{Environment: name})
		}
	}
	return kept
}

// Kinds is the [Search] for the types and the environments that products have. Each list is sorted.
type Kinds struct {
	Types, Environments []string

	isDone bool
}

func (k *Kinds) advance(ix *Index) {
	if k.isDone {
		return
	}
	var all []Kind
	k.isDone = ix.try(func() { all = kinds.readAll(ix, 1) })

	types, environments := map[string]bool{}, map[string]bool{}
	for _, row := range all {
		types[row.Type] = true
		environments[row.Environment] = true
	}
	delete(types, "")
	delete(environments, "")
	k.Types = slices.Sorted(maps.Keys(types))
	k.Environments = slices.Sorted(maps.Keys(environments))
}
