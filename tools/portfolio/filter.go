package portfolio

import "prodsec/rules"

// Words that a [Filter] takes in place of a name.
const (
	// Me is the caller, as an owner.
	Me = "me"
	// None is no owner, or no assessment.
	None = "none"
	// Any is any evidence type.
	Any = "any"
)

// A Filter is the arguments that narrow a list of products, assessments or blockers. A product must meet all that
// are given. One whose facts do not decide a filter meets neither it nor its negation.
type Filter struct {
	Owner       string        `json:"owner,omitempty" jsonschema:"A name, an e-mail address, me or none"`
	Assignee    string        `json:"assignee,omitempty" jsonschema:"The reviewer who has it: as owner, or others"`
	Stage       rules.Stage   `json:"stage,omitempty" enum:"intake,ready,testing,sign_off_due,signed_off,at_risk,retired"`
	Readiness   string        `json:"readiness,omitempty" enum:"READY,NOT READY"`
	Status      rules.Status  `json:"status,omitempty" enum:"intake,scoping,in_progress,blocked,complete,cancelled,none" jsonschema:"Of the assessment"`
	Type        string        `json:"type,omitempty"`
	Environment string        `json:"environment,omitempty"`
	Label       string        `json:"label,omitempty" max:"500" jsonschema:"As NAME=VALUE"`
	Answers     rules.Answers `json:"answers,omitempty" jsonschema:"By field, such as has_rest_api; null is unanswered"`

	MissingEvidence string              `json:"missing_evidence,omitempty" jsonschema:"A type still to be sent, or any"`
	Evidence        string              `json:"evidence,omitempty" jsonschema:"A required type, or any"`
	EvidenceStatus  string              `json:"evidence_status,omitempty" enum:"missing,pending,accepted,rejected,expired,waived,submitted"`
	Service         string              `json:"service,omitempty" jsonschema:"A required test, such as DAST"`
	ServiceStatus   rules.ServiceStatus `json:"service_status,omitempty" enum:"not_started,running,blocked,failed,complete,waived"`
	WaitingOn       rules.Party         `json:"waiting_on,omitempty" enum:"team,security"`

	DueBefore string `json:"due_before,omitempty" jsonschema:"YYYY-MM-DD"`
	DueAfter  string `json:"due_after,omitempty" jsonschema:"YYYY-MM-DD"`

	Blocked       *bool `json:"blocked,omitempty" jsonschema:"Has a blocker"`
	Overdue       *bool `json:"overdue,omitempty"`
	ReviewOverdue *bool `json:"review_overdue,omitempty" jsonschema:"Security is late with a task"`
	SignedOff     *bool `json:"signed_off,omitempty"`
	Waived        *bool `json:"waived,omitempty" jsonschema:"Has a waiver"`
	Vulnerable    *bool `json:"vulnerable,omitempty"`
	Unanswered    *bool `json:"unanswered,omitempty" jsonschema:"Has an unanswered question"`

	Not []string `json:"not,omitempty" jsonschema:"Names of the filters to invert"`
}
