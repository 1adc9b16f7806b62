package tools

import (
	"context"
	"slices"

	"prodsec/tools/card"
)

// WatchDoor names the periodic checks in the audit log.
const WatchDoor = "watch"

// productsPerCall keeps the transaction of one call short.
const productsPerCall = 20

// Products is the arguments of a tool that the bot calls by itself, for the products that time has changed.
type Products struct {
	ProductIDs []string `json:"product_ids"`
}

// CallForProducts calls a tool that takes [Products], for a [PeriodicCheck], with a few products at a time.
func (g *Gate) CallForProducts(ctx context.Context, tool string, productIDs []string) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(productIDs)))
	for ids := range slices.Chunk(distinct, productsPerCall) {
		if err := g.CallAsSystem(ctx, WatchDoor, tool, Products{ProductIDs: ids}); err != nil {
			return err
		}
	}
	return nil
}

// CallAsSystem makes a call that the bot has found due by itself, and drops its result. The tool may be [Local].
func (g *Gate) CallAsSystem(ctx context.Context, door, tool string, arguments any) error {
	caller := System(door)
	caller.Reach |= Local
	return g.Call(WithCaller(ctx, caller), card.NewRequest(tool, arguments)).Err()
}
