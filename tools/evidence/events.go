package evidence

import (
	"fmt"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

type vexAdopted struct {
	edit.Item
	Findings int `json:"findings"`
}

func (e vexAdopted) Describe(t tools.Tense) store.Event {
	summary := fmt.Sprintf("decided %d of the findings by %s", e.Findings, e.Name(t))
	return store.Event{Action: "vex_adopted", Kind: store.EventFinding, Subject: rules.VEXType, Summary: summary}
}

type scopeRetired struct {
	edit.Item
}

func (e scopeRetired) Describe(t tools.Tense) store.Event {
	summary := "retired the scope of " + e.Name(t)
	return store.Event{Action: "scope_retired", Kind: store.EventEvidence, Subject: rules.SBOMType, Summary: summary}
}
