package sca

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// rescanStep is about how many components one call matches, which keeps its transaction short.
const rescanStep = 2000

// Rescanned is the result of rescan_sboms.
type Rescanned struct {
	SBOMs int `json:"sboms"`
	// Alerted counts the assessments that have gained a blocking finding.
	Alerted int `json:"alerted"`
}

var rescan = tools.Define(tools.Tool[struct{}, Rescanned]{
	Name:        "rescan_sboms",
	Description: "Match some more of the stored SBOMs that the last sync has not reached, and tell owners of new blocking findings.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runRescan,
})

func runRescan(c *tools.Context, _ struct{}) (Rescanned, error) {
	var out Rescanned
	m, err := scan.NewMatcher(c.Tx)
	if err != nil {
		return out, err
	}
	for work := 0; ; out.SBOMs++ {
		stale, err := c.StaleInventory(m.Sync)
		if errors.Is(err, store.ErrNotFound) {
			// Owners hear only now, so that each gets one message however many of their products have news.
			return out, c.ReleaseNotices()
		}
		if err != nil || work >= rescanStep {
			return out, err
		}
		alerted, err := refresh(c, m, stale)
		if err != nil {
			return out, err
		}
		work += stale.Listed + 20
		out.Alerted += alerted
	}
}

// CatchUp matches the stored SBOMs that the last sync has not reached.
func (s Syncer) CatchUp(ctx context.Context) (all Rescanned, err error) {
	var stale int
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		stale, err = tx.CountStale()
		return err
	})
	if err != nil || stale == 0 {
		return all, err
	}
	err = inSteps(ctx, func() (bool, error) {
		some, err := tools.Value[Rescanned](s.Gate.Call(ctx, card.NewRequest("rescan_sboms", struct{}{})))
		all.SBOMs, all.Alerted = all.SBOMs+some.SBOMs, all.Alerted+some.Alerted
		s.progress("Matching SBOMs")(int64(min(all.SBOMs, stale)), int64(stale))
		return some.SBOMs > 0, err
	})
	return all, err
}

// refresh matches an inventory again, and counts the assessments that have gained a blocking finding by it.
func refresh(c *tools.Context, m scan.Matcher, inventory store.Inventory) (alerted int, err error) {
	before, err := c.AssessmentsWithInventory(inventory.ID)
	if err == nil {
		err = m.Refresh(inventory)
	}
	for i := 0; i < len(before) && err == nil; i++ {
		var told bool
		if told, err = alert(c, before[i]); told {
			alerted++
		}
	}
	return alerted, err
}

// alert tells the owners of what blocks an assessment now and did not before, unless they have been told of it already.
func alert(c *tools.Context, before rules.Facts) (told bool, err error) {
	f, err := c.Assessment(before.Assessment.ID)
	if err != nil {
		return false, err
	}
	known := rules.ByPackage(c.Policy.Blocking(before, c.Now))
	var news []rules.Finding
	for _, found := range c.Policy.Blocking(f, c.Now) {
		if _, old := known.Find(found); old {
			continue
		}
		if first, err := c.NoteAlert(f, found); err != nil {
			return false, err
		} else if first {
			news = append(news, found)
		}
	}
	if len(news) == 0 {
		return false, nil
	}
	act := rules.Act{By: tools.System("").Person, At: c.Now}
	if err := c.RecordEvent(&f, act, newFindingsAppeared(f, news)); err != nil {
		return false, err
	}
	if err := c.NotifyOwners(f.Product); err != nil {
		return false, err
	}
	return true, c.HoldNotice(f.Product.ID, f.Product.Revision)
}

type findingsAppeared struct {
	Title string `json:"title"`
	// First names the most urgent of the Total findings.
	First []string `json:"first"`
	Total int      `json:"total"`
}

func newFindingsAppeared(f rules.Facts, found []rules.Finding) findingsAppeared {
	const named = 3
	slices.SortFunc(found, rules.Finding.Compare)
	event := findingsAppeared{Title: tools.ProductVersionOf(f).Title(), Total: len(found)}
	for _, finding := range found[:min(len(found), named)] {
		event.First = append(event.First, finding.ID()+" in "+finding.Label())
	}
	return event
}

func (e findingsAppeared) Describe(tools.Tense) store.Event {
	what := "a new blocking vulnerability"
	if e.Total > 1 {
		what = fmt.Sprint(e.Total, " new blocking vulnerabilities")
	}
	summary := "found " + what + " in " + e.Title + ": " + strings.Join(e.First, ", ")
	if more := e.Total - len(e.First); more > 0 {
		summary += fmt.Sprint(", ", more, " more")
	}
	return store.Event{Action: "findings_appeared", Kind: store.EventFinding, Subject: rules.SBOMType, Summary: summary}
}
