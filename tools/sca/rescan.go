package sca

import (
	"context"
	"errors"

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
	m, err := scan.NewMatcher(c.Tx)
	if err != nil {
		return Rescanned{}, err
	}

	var out Rescanned
	work := 0
	for {
		stale, err := c.StaleInventory(m.Sync)
		if errors.Is(err, store.ErrNotFound) {
			break
		}
		if err != nil {
			return Rescanned{}, err
		}
		if work >= componentsPerRescan {
			return out, nil
		}

		alerted, err := rescanInventory(c, m, stale)
		if err != nil {
			return Rescanned{}, err
		}
		work += stale.Listed + inventoryOverhead
		out.SBOMs++
		out.Alerted += alerted
	}

	// Owners are told only when every SBOM is matched, so that each gets one message for all of their products.
	if err := c.ReleaseNotices(); err != nil {
		return Rescanned{}, err
	}
	return out, nil
}

// rescanInventory matches an inventory again, and counts the assessments that gain a blocking finding by that.
func rescanInventory(c *tools.Context, m scan.Matcher, inventory store.Inventory) (int, error) {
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
