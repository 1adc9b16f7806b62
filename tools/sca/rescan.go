package sca

import (
	"context"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

const (
	// componentsPerRescan is about how many components one call matches. It keeps the call's transaction short.
	componentsPerRescan = 2000
	// inventoryOverhead is the fixed work for one inventory, counted in components.
	inventoryOverhead = 20
)

// Rescanned is the result of rescan_sboms.
type Rescanned struct {
	SBOMs int `json:"sboms"`
	// Alerted counts the assessments that have gained a blocking finding.
	Alerted int `json:"alerted"`
}

var rescanSBOMs = tools.Define(tools.Tool[struct{}, Rescanned]{
	Name: "rescan_sboms",
	Description: "Match some more of the stored SBOMs that the last sync has not reached, " +
		"and tell owners of new blocking findings.",
	Class:   tools.Local,
	Needs:   tools.Admin,
	Changes: true,
	Run:     rescan,
})

func rescan(c *tools.Context, _ struct{}) (Rescanned, error) {
	_, sync, err := c.FeedsWithSample()
	if err != nil {
		return Rescanned{}, err
	}
	stale, err := c.StaleInventories(sync, componentsPerRescan/inventoryOverhead+1)
	if err != nil {
		return Rescanned{}, err
	}
	taken := forOneCall(stale)
	rounds, err := inRounds(c, taken)
	if err != nil {
		return Rescanned{}, err
	}

	out := Rescanned{SBOMs: len(taken)}
	for _, round := range rounds {
		err := store.Together(c.Tx, round, func(inventory store.Inventory) error {
			alerted, err := rescanInventory(c, inventory)
			out.Alerted += alerted
			return err
		})
		if err != nil {
			return Rescanned{}, err
		}
	}
	if len(taken) < len(stale) {
		return out, nil
	}

	// Owners are told only when every SBOM is matched, so that each gets one message for all of their products.
	if err := c.ReleaseNotices(); err != nil {
		return Rescanned{}, err
	}
	return out, nil
}

// forOneCall returns the first of the inventories, as many as one call matches.
func forOneCall(inventories []store.Inventory) []store.Inventory {
	work := 0
	for i, inventory := range inventories {
		if work >= componentsPerRescan {
			return inventories[:i]
		}
		work += inventory.Listed + inventoryOverhead
	}
	return inventories
}

// inRounds groups inventories that can be matched together. Those of one product keep their order, in different rounds.
func inRounds(c *tools.Context, inventories []store.Inventory) ([][]store.Inventory, error) {
	// An outdated one moves its files to another inventory, which may be any.
	if slices.ContainsFunc(inventories, func(i store.Inventory) bool { return i.Outdated }) {
		return slices.Collect(slices.Chunk(inventories, 1)), nil
	}
	products, err := store.Gather(c.Tx, inventories, func(i store.Inventory) ([]string, error) {
		return c.ProductsWithInventory(i.ID)
	})
	if err != nil {
		return nil, err
	}

	var rounds [][]store.Inventory
	firstFree := map[string]int{} // a round, by the product's id
	for i, inventory := range inventories {
		round := 0
		for _, id := range products[i] {
			round = max(round, firstFree[id])
		}
		for _, id := range products[i] {
			firstFree[id] = round + 1
		}
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], inventory)
	}
	return rounds, nil
}

// rescanInventory matches an inventory again, and counts the assessments that gain a blocking finding by that.
func rescanInventory(c *tools.Context, inventory store.Inventory) (int, error) {
	m, err := scan.NewMatcher(c.Tx)
	if err != nil {
		return 0, err
	}
	assessments, err := c.AssessmentsWithInventory(inventory.ID)
	if err != nil {
		return 0, err
	}
	if err := m.Refresh(inventory); err != nil {
		return 0, err
	}

	alerted := 0
	for _, before := range assessments {
		hasNews, err := alertOwners(c, before)
		if err != nil {
			return 0, err
		}
		if hasNews {
			alerted++
		}
	}
	return alerted, nil
}

// CatchUp matches the stored SBOMs that the last sync has not reached.
func (s Syncer) CatchUp(ctx context.Context) (Rescanned, error) {
	stale, err := store.ReadValue(ctx, s.DB, (*store.Tx).CountStale)
	if err != nil {
		return Rescanned{}, err
	}
	if stale == 0 {
		return Rescanned{}, nil
	}

	var total Rescanned
	progress := s.progress("Matching SBOMs")
	err = inSteps(ctx, func() (bool, error) {
		call := s.Gate.Call(ctx, card.NewRequest(rescanSBOMs.Name, struct{}{}))
		step, err := tools.Value[Rescanned](call)
		if err != nil {
			return false, err
		}
		total.SBOMs += step.SBOMs
		total.Alerted += step.Alerted
		progress(int64(min(total.SBOMs, stale)), int64(stale))
		return step.SBOMs > 0, nil
	})
	if err != nil {
		return Rescanned{}, err
	}
	return total, nil
}
