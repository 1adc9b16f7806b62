package tools

import (
	"context"
	"slices"

	"prodsec/tools/card"
)

// productsPerCall keeps the transaction of one call short.
const productsPerCall = 20

// Products is the arguments of a tool that the bot calls by itself, for the products that time has changed.
type Products struct {
	ProductIDs []string `json:"product_ids"`
}

// CallForProducts calls a tool that takes [Products], as the system, with a few products at a time.
func (g *Gate) CallForProducts(ctx context.Context, tool string, productIDs []string) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(productIDs)))
	asSystem := WithCaller(ctx, System("watch"))
	for ids := range slices.Chunk(distinct, productsPerCall) {
		call := g.Call(asSystem, card.NewRequest(tool, Products{ProductIDs: ids}))
		if _, err := Value[struct{}](call); err != nil {
			return err
		}
	}
	return nil
}
