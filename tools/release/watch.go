package release

import (
	"context"

	"prodsec/store"
	"prodsec/store/codec"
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

// untoldRisks has the id of each live assessment that has fallen or recovered since that was last noted.
var untoldRisks = tools.NewIndex("untold risks", buildUntoldRisks, (*codec.Coder).String)

func buildUntoldRisks(_ *tools.Context, versions []tools.IndexedVersion) ([]string, error) {
	var ids []string
	for _, v := range versions {
		if tools.RiskHasChanged(v.Facts, v.Verdict) {
			ids = append(ids, v.Assessment.ID)
		}
	}
	return ids, nil
}

// CheckRisks finds the live versions that have fallen or recovered with no write to their product, because time has
// passed or the policy has changed. It calls the gate only for those, so a quiet check leaves no audit record.
func CheckRisks(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	var changed []string
	err := db.Read(ctx, func(tx *store.Tx) error {
		return untoldRisks.Each(gate.Inspect(tx), func(productID string, _ []string) {
			changed = append(changed, productID)
		})
	})
	if err != nil {
		return err
	}
	return gate.CallForProducts(ctx, noteRisks.Name, changed)
}
