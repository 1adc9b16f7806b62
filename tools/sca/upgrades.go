package sca

import (
	"cmp"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// byUpgrade is the value of [ListQuery.By] that lists upgrades in place of findings.
const byUpgrade = "upgrade"

// How many packages each of the two lists shows: above the findings, and on a page of their own.
const (
	upgradesShown   = 5
	upgradesPerPage = 10
)

// Packages are a product's open findings, grouped by package. Each list is a page of its total.
type Packages struct {
	Upgrades      []scan.Upgrade `json:"upgrades"`
	UpgradesTotal int            `json:"upgrades_total"`
	NoFix         []scan.Unfixed `json:"no_fix"`
	NoFixTotal    int            `json:"no_fix_total"`
}

// addUpgrades groups the findings that match the query. A later page of findings does not repeat the groups.
func (r *List) addUpgrades(c *tools.Context, in ListQuery, matching []scan.Finding) error {
	page := store.Page{Limit: cmp.Or(in.Limit, upgradesShown)}
	if in.By == byUpgrade {
		page = store.Page{Offset: in.Offset, Limit: cmp.Or(in.Limit, upgradesPerPage)}
	} else if in.Offset > 0 {
		matching = nil
	}
	plan, err := scan.PlanUpgrades(c, r.Report, matching)
	if err != nil {
		return err
	}

	r.Packages = Packages{
		Upgrades:      tools.PageOf(plan.Upgrades, page),
		UpgradesTotal: len(plan.Upgrades),
		NoFix:         tools.PageOf(plan.NoFix, page),
		NoFixTotal:    len(plan.NoFix),
	}
	if in.By == byUpgrade {
		r.By = byUpgrade
		r.Findings = []scan.Finding{}
		r.Total = max(r.UpgradesTotal, r.NoFixTotal)
	}
	return nil
}

// packagesShown is the length of the longer list.
func (u Packages) packagesShown() int { return max(len(u.Upgrades), len(u.NoFix)) }

func upgradeSections(r List) []card.Section {
	upgrades := card.Lines(r.Upgrades, upgradeLine)
	unfixed := card.Lines(r.NoFix, unfixedLine)
	if r.By != byUpgrade {
		upgrades = withRest(upgrades, r.UpgradesTotal)
		unfixed = withRest(unfixed, r.NoFixTotal)
	}

	var c card.Card
	c.Add("Upgrades", upgrades...)
	c.Add("No fix known", unfixed...)
	return c.Sections
}

func withRest(lines []card.Line, total int) []card.Line {
	if more := total - len(lines); more > 0 {
		return append(lines, card.FaintLine("And "+card.Count(more, "more package")+"."))
	}
	return lines
}

func upgradeLine(u scan.Upgrade) card.Line {
	var leaves, brings string
	if len(u.Leaves) > 0 {
		leaves = "leaves " + someIDs(u.Leaves)
	}
	if len(u.Brings) > 0 {
		brings = "brings " + someIDs(u.Brings)
	}
	step := " to " + card.Clip(u.To, 60) + " clears " + card.Number(len(u.Clears))
	details := card.Join(blockingCount(u.Blocking), "now "+card.Clip(u.Version, 60), leaves, brings)
	return card.NewLine(card.Bullet, card.Strong(card.Clip(u.Name, 100)+step), card.Plain(" · "+details))
}

func unfixedLine(u scan.Unfixed) card.Line {
	details := card.Join(someIDs(u.IDs), blockingCount(u.Blocking))
	return card.NewLine(card.Bullet, card.Code(card.Clip(u.Label(), 120)), card.Plain(" "+details))
}

func blockingCount(n int) string {
	if n == 0 {
		return ""
	}
	return card.Number(n) + " blocking"
}

func someIDs(ids []string) string {
	const named = 2
	return card.Clip(card.AndMore(ids[:min(len(ids), named)], len(ids)), 100)
}
