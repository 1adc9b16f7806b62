package portfolio

// This file has the parts of the index that the summary counts: one for each grouping.

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// The states of a product.
const (
	stateUnassessed = "no assessment"
	stateNotReady   = "not ready"
	stateTesting    = "ready for testing"
	stateToSign     = "awaiting sign-off"
	stateSigned     = "signed off"
	stateCancelled  = "cancelled"
)

// states are in the order of the process.
var states = []string{stateUnassessed, stateNotReady, stateTesting, stateToSign, stateSigned, stateCancelled}

// figures are what the summary counts of one version.
type figures struct {
	isReady bool
	// groups are those that the version is in.
	groups []groupName
	// order sorts the products. It is set only if a group has a name.
	order string

	isAssessed, isOpen, isSignedOff bool
	blockers                        int
	openedAt, readyAt               time.Time
}

// A groupName has a name only if the key is not enough to find one. The first product to name a group decides.
type groupName struct{ key, name string }

// groupings have a product's current version first, and then its earlier live ones. A retired product has none.
var groupings = map[string]*tools.Index[figures]{
	ByState:           newGrouping(ByState),
	ByOwner:           newGrouping(ByOwner),
	ByService:         newGrouping(ByService),
	ByMissingEvidence: newGrouping(ByMissingEvidence),
}

// StateIndex is all that [Summarize] reads for the zero [Query].
var StateIndex tools.IndexPart = groupings[ByState]

func newGrouping(groupBy string) *tools.Index[figures] {
	build := func(_ *tools.Context, versions []tools.IndexedVersion) ([]figures, error) {
		if versions[0].Product.IsRetired() {
			return nil, nil
		}
		var all []figures
		for _, v := range versions {
			if v.Current {
				all = slices.Insert(all, 0, figuresOf(v, groupBy))
			} else if v.EarlierSignOff {
				all = append(all, figuresOf(v, groupBy))
			}
		}
		return all, nil
	}
	return tools.NewIndex("by "+groupBy, build, codeFigures)
}

func figuresOf(v tools.IndexedVersion, groupBy string) figures {
	f := figures{isReady: v.Verdict.Ready, groups: groupsOf(v, groupBy)}
	if groupBy == ByOwner {
		f.order = store.ProductOrder(v.Product.ID)
	}
	if a := v.Assessment; a != nil {
		f.isAssessed = true
		f.isOpen = a.Status.Open()
		f.isSignedOff = a.Status == rules.StatusComplete
		f.blockers = len(readiness.Actionable(v.Facts, v.Verdict))
		f.openedAt, f.readyAt = a.OpenedAt, a.ReadyAt
	}
	return f
}

func codeFigures(c *codec.Coder, f *figures) {
	c.Bool(&f.isReady)
	codec.List(c, &f.groups, func(c *codec.Coder, g *groupName) {
		c.String(&g.key)
		c.String(&g.name)
	})
	c.String(&f.order)
	c.Bool(&f.isAssessed)
	c.Bool(&f.isOpen)
	c.Bool(&f.isSignedOff)
	c.Int(&f.blockers)
	c.Time(&f.openedAt)
	c.Time(&f.readyAt)
}

// groupsOf returns the groups that a version is in. Those of work that is still to do have only current versions.
func groupsOf(v tools.IndexedVersion, groupBy string) []groupName {
	var groups []groupName
	switch groupBy {
	case ByOwner:
		return ownerGroups(v.Product.Owners)
	case ByService:
		for _, s := range v.Verdict.Services {
			if v.Current && !s.Met() {
				groups = append(groups, groupName{key: s.Name})
			}
		}
	case ByMissingEvidence:
		for _, e := range v.Verdict.Evidence {
			if v.Current && !e.State.Met() {
				groups = append(groups, groupName{key: e.Name})
			}
		}
	default:
		groups = append(groups, groupName{key: stateOf(v.Facts, v.Verdict)})
	}
	return groups
}

func ownerGroups(owners []rules.Person) []groupName {
	if len(owners) == 0 {
		return []groupName{{name: "no owner"}}
	}
	var groups []groupName
	isListed := map[string]bool{}
	for _, owner := range slices.Backward(owners) {
		if id := owner.ID(); !isListed[id] {
			isListed[id] = true
			groups = append(groups, groupName{key: id, name: owner.Label()})
		}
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
