package controls

import (
	"prodsec/rules"
	"prodsec/tools"
)

// A Filter narrows the list of controls. A control must meet all that is given.
type Filter struct {
	Framework string              `json:"framework,omitempty" jsonschema:"Part of its name, such as NIST"`
	Family    string              `json:"family,omitempty" jsonschema:"Such as AU, CC6 or 8"`
	Status    rules.ControlStatus `json:"status,omitempty" enum:"implemented,partial,not_implemented,not_assessed"`
	Owner     string              `json:"owner,omitempty" jsonschema:"A team, a person or none"`
	Query     string              `json:"query,omitempty" jsonschema:"A topic, such as logging"`
	Not       []string            `json:"not,omitempty" jsonschema:"Names of the filters to invert"`
}

// ListQuery is the arguments of list_controls.
type ListQuery struct {
	Filter
	tools.Paging
}
