package release

import (
	"context"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// productsPerCall keeps the transaction of one call short.
const productsPerCall = 20

// RiskCheck is the arguments of note_risks and warn_of_deadlines.
type RiskCheck struct {
	ProductIDs []string `json:"product_ids"`
}

var noteRisks = tools.Define(tools.Tool[RiskCheck, struct{}]{
	Name:        "note_risks",
	Description: "Tell the owners of these products of each live version that has come to be at risk.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         note,
})

func note(c *tools.Context, in RiskCheck) (struct{}, error) {
	for _, id := range in.ProductIDs {
		if err := c.NoteRisks(id); err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

// CheckRisks finds the live versions that have fallen or recovered with no write to their product, because time has
// passed or the policy has changed. It calls the gate only for those, so a quiet check leaves no audit record.
func CheckRisks(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	policy := gate.Policy()
	var changed []string
	err := db.Read(ctx, func(tx *store.Tx) error {
		tx.NarrowTo(policy.Findings)
		return tx.LoadEach(store.LiveList(), func(f rules.Facts) {
			if tools.RiskHasChanged(f, policy.Evaluate(f, tx.Now)) {
				changed = append(changed, f.Product.ID)
			}
		})
	})
	if err != nil {
		return err
	}
	return callForProducts(ctx, gate, noteRisks.Name, changed)
}

// callForProducts calls a tool that takes a [RiskCheck], as the system, with a few products at a time.
func callForProducts(ctx context.Context, gate *tools.Gate, tool string, productIDs []string) error {
	slices.Sort(productIDs)
	asSystem := tools.WithCaller(ctx, tools.System("watch"))
	for ids := range slices.Chunk(slices.Compact(productIDs), productsPerCall) {
		call := gate.Call(asSystem, card.NewRequest(tool, RiskCheck{ProductIDs: ids}))
		if _, err := tools.Value[struct{}](call); err != nil {
			return err
		}
	}
	return nil
}
