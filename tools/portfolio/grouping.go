package portfolio

import "prodsec/rules"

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

// groupsOf returns the groups that a product is in, as a map from each group's key to its name.
func groupsOf(policy *rules.Policy, groupBy string, f rules.Facts, v rules.Verdict) map[string]string {
	groups := map[string]string{}
	switch groupBy {
	case ByOwner:
		for _, owner := range f.Product.Owners {
			groups[owner.ID()] = owner.Label()
		}
		if len(groups) == 0 {
			groups[""] = "no owner"
		}
	case ByService:
		for _, s := range v.Services {
			if !s.Met() {
				groups[s.Name] = s.Name
			}
		}
	case ByMissingEvidence:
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
