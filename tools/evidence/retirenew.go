package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// retireNewScopes retires each scope of the assessment that has only a pipeline's SBOMs, none of them decided on.
func retireNewScopes(e *edit.Edit, item rules.Evidence, reason string) error {
	isKnown := func(other rules.Evidence) bool {
		return other.Review != rules.ReviewPending || tools.IsHuman(other.Submitted.By)
	}
	isNew := map[string]bool{}
	for _, scope := range e.Assessment.SBOMScopes() {
		if !slices.ContainsFunc(scope.Evidence, isKnown) {
			isNew[scope.Name] = true
		}
	}
	if item.Type != rules.SBOMType || len(isNew) == 0 {
		return tools.BadArgument("decision", "No new scope from the pipeline awaits review with %s.", item.ID)
	}

	if err := retireSBOMs(e, item, isNew, reason); err != nil {
		return err
	}
	if err := e.Record(newScopesRetired{Count: len(isNew)}, reason); err != nil {
		return err
	}
	return e.NotifyOwners()
}

type newScopesRetired struct {
	Count int `json:"count"`
}

func (e newScopesRetired) Describe(tools.Tense) store.Event {
	summary := "retired " + card.Count(e.Count, "new SBOM scope") + " from the pipeline"
	return store.Event{Action: "scopes_retired", Kind: store.EventEvidence, Subject: rules.SBOMType, Summary: summary}
}
