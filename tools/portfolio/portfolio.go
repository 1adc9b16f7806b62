// Package portfolio computes counts and ages across all products. The portfolio report and the queue both show them.
package portfolio

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// Query is the arguments of summarize_portfolio.
type Query struct {
	GroupBy string `json:"group_by,omitempty" enum:"state,owner,service,missing_evidence" jsonschema:"state by default; service counts testing still to do"`
	tools.Paging
}

// A Summary is figures on the current version of every product, and on its last signed-off one, which customers run.
// So by state, a product that has moved on since its sign-off is in two groups.
type Summary struct {
	GroupBy string `json:"group_by"`
	All     Group  `json:"all"`
	// Groups are in the order of the process for state, and otherwise largest first.
	Groups []Group `json:"groups"`
	tools.Paged
	tools.Basis
}

// A Group is figures on some products. Ages are those of their open assessments,
// and time to ready runs from an assessment's opening to its first being READY.
type Group struct {
	Name     string `json:"name"`
	Products int    `json:"products"`
	Ready    int    `json:"ready"`
	Blockers int    `json:"blockers"`
	// SignedOff counts the products that have a signed-off version, and MovedOn those among them that have begun another.
	SignedOff         int      `json:"signed_off"`
	MovedOn           int      `json:"moved_on,omitempty"`
	MedianAgeDays     *float64 `json:"median_age_days,omitempty"`
	OldestDays        *float64 `json:"oldest_days,omitempty"`
	MedianDaysToReady *float64 `json:"median_days_to_ready,omitempty"`

	ages, toReady []time.Duration
	signed        map[string]bool // by product id
}

// The states of a product, in the order of the process.
const (
	stateUnassessed = "no assessment"
	stateNotReady   = "not ready"
	stateTesting    = "ready for testing"
	stateToSign     = "awaiting sign-off"
	stateSigned     = "signed off"
	stateCancelled  = "cancelled"
)

var states = []string{stateUnassessed, stateNotReady, stateTesting, stateToSign, stateSigned, stateCancelled}

func Summarize(c *tools.Context, in Query) (Summary, error) {
	in.Limit = cmp.Or(in.Limit, 15)
	p := Summary{GroupBy: cmp.Or(in.GroupBy, "state"), All: *newGroup("all"), Basis: tools.BasisOf(c)}
	groups := map[string]*Group{}
	groupsFor := func(f rules.Facts, v rules.Verdict) (found []*Group) {
		for key, name := range groupsOf(c.Policy, p.GroupBy, f, v) {
			if groups[key] == nil {
				groups[key] = newGroup(name)
			}
			found = append(found, groups[key])
		}
		return found
	}
	// In pages, so that memory does not grow with the portfolio.
	for page := (store.Page{Limit: 5000}); page.Offset == p.All.Products; page.Offset += page.Limit {
		some, _, err := c.Products("", page)
		if err != nil {
			return p, err
		}
		for _, f := range some {
			v := c.Policy.Evaluate(f, c.Now)
			p.All.count(f, v, c.Now)
			for _, g := range groupsFor(f, v) {
				g.count(f, v, c.Now)
			}
		}
	}
	for page := (store.Page{Limit: 5000}); page.Offset == p.All.MovedOn; page.Offset += page.Limit {
		some, _, err := c.EarlierSignOffs(page)
		if err != nil {
			return p, err
		}
		for _, f := range some {
			v := c.Policy.Evaluate(f, c.Now)
			p.All.countEarlier(f, v)
			if p.GroupBy != "state" && p.GroupBy != "owner" { // the others are about work that is still to do
				continue
			}
			for _, g := range groupsFor(f, v) {
				g.countEarlier(f, v)
				if p.GroupBy == "state" {
					g.countProduct(v)
				}
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(groups), func(a, b *Group) int {
		if p.GroupBy == "state" {
			return slices.Index(states, a.Name) - slices.Index(states, b.Name)
		}
		return cmp.Or(b.Products-a.Products, strings.Compare(a.Name, b.Name))
	})
	p.All, p.Paged = p.All.summed(), tools.Paged{Total: len(sorted), Offset: in.Offset}
	p.Groups = tools.Convert(tools.Window(sorted, in.Page()), (*Group).summed)
	return p, nil
}

// groupsOf gives the names of the groups that a product is in, by key.
func groupsOf(policy *rules.Policy, by string, f rules.Facts, v rules.Verdict) map[string]string {
	groups := map[string]string{}
	switch by {
	case "owner":
		for _, owner := range f.Product.Owners {
			groups[owner.ID()] = owner.Label()
		}
		if len(groups) == 0 {
			groups[""] = "no owner"
		}
	case "service":
		for _, s := range v.Services {
			if !s.Met() {
				groups[s.Name] = s.Name
			}
		}
	case "missing_evidence":
		for _, e := range v.Evidence {
			if !e.State.Met() {
				groups[e.Name] = policy.Title(e.Name)
			}
		}
	default:
		state := stateOf(f, v)
		groups[state] = state
	}
	return groups
}

func stateOf(f rules.Facts, v rules.Verdict) string {
	switch {
	case f.Assessment == nil:
		return stateUnassessed
	case f.Assessment.Status == rules.StatusComplete:
		return stateSigned
	case f.Assessment.Status == rules.StatusCancelled:
		return stateCancelled
	case !v.Ready:
		return stateNotReady
	case len(v.Outstanding()) > 0:
		return stateTesting
	default:
		return stateToSign
	}
}

func (g *Group) count(f rules.Facts, v rules.Verdict, now time.Time) {
	g.countProduct(v)
	if f.Assessment == nil {
		return
	}
	g.countAssessment(f, v)
	if f.Assessment.Status.Open() {
		g.ages = append(g.ages, now.Sub(f.Assessment.OpenedAt))
	}
}

// countEarlier adds the last sign-off of a product that has moved on.
func (g *Group) countEarlier(f rules.Facts, v rules.Verdict) {
	g.MovedOn++
	g.countAssessment(f, v)
}

func (g *Group) countProduct(v rules.Verdict) {
	g.Products++
	if v.Ready {
		g.Ready++
	}
}

func (g *Group) countAssessment(f rules.Facts, v rules.Verdict) {
	for _, b := range v.Blockers {
		if readiness.NeedsAction(f, b) {
			g.Blockers++
		}
	}
	a := f.Assessment
	if a.Status == rules.StatusComplete {
		g.signed[f.Product.ID] = true
	}
	if !a.ReadyAt.IsZero() {
		g.toReady = append(g.toReady, a.ReadyAt.Sub(a.OpenedAt))
	}
}

func newGroup(name string) *Group { return &Group{Name: name, signed: map[string]bool{}} }

func (g *Group) summed() Group {
	out := Group{
		Name: g.Name, Products: g.Products, Ready: g.Ready, Blockers: g.Blockers, SignedOff: len(g.signed), MovedOn: g.MovedOn,
		MedianAgeDays: median(g.ages), MedianDaysToReady: median(g.toReady),
	}
	if len(g.ages) > 0 {
		out.OldestDays = inDays(slices.Max(g.ages))
	}
	return out
}

func median(all []time.Duration) *float64 {
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	return inDays((all[(len(all)-1)/2] + all[len(all)/2]) / 2)
}

func inDays(d time.Duration) *float64 { return new(math.Round(10*float64(d)/float64(rules.Day)) / 10) }
