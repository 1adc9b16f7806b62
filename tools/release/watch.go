package release

import (
	"context"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

var noteRisks = tools.Define(tools.Tool[tools.Products, struct{}]{
	Name:        "note_risks",
	Description: "Tell the owners of these products of each live version that has come to be at risk.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         note,
})

func note(c *tools.Context, in tools.Products) (struct{}, error) {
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
	return gate.CallForProducts(ctx, noteRisks.Name, changed)
}
