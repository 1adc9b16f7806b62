// Package openvex writes the reviewers' decisions as OpenVEX 0.2.0.
package openvex

import (
	"time"
)

const context = "https://openvex.dev/ns/v0.2.0"

// A Document is an OpenVEX file. The format needs at least one statement.
type Document struct {
	Context    string      `json:"@context"`
	ID         string      `json:"@id"`
	Author     string      `json:"author"`
	Timestamp  time.Time   `json:"timestamp"`
	Version    int64       `json:"version"`
	Tooling    string      `json:"tooling"`
	Statements []Statement `json:"statements"`
}

// A Statement gives the status of one vulnerability in one package of some products.
type Statement struct {
	Vulnerability Vulnerability `json:"vulnerability"`
	Timestamp     time.Time     `json:"timestamp"`
	Products      []Component   `json:"products"`
	Status        Status        `json:"status"`
	StatusNotes   string        `json:"status_notes,omitempty"`
	// NotAffected needs a Justification or an Impact, and Affected needs an Action.
	Justification string `json:"justification,omitempty"`
	Impact        string `json:"impact_statement,omitempty"`
	Action        string `json:"action_statement,omitempty"`
}

// A Vulnerability has all its ids, because each scanner looks up its own.
type Vulnerability struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
}

// A Component is a product, or a package in one. Its id is a package URL.
type Component struct {
	ID            string      `json:"@id"`
	Subcomponents []Component `json:"subcomponents,omitempty"`
}

// A Status says whether a product has a vulnerability. Scanners drop a finding that is NotAffected or Fixed.
type Status string

// The statuses.
const (
	NotAffected        Status = "not_affected"
	Fixed              Status = "fixed"
	Affected           Status = "affected"
	UnderInvestigation Status = "under_investigation"
)

// justifications are the format's reasons for NotAffected.
var justifications = []string{
	"component_not_present",
	"vulnerable_code_not_present",
	"vulnerable_code_not_in_execute_path",
	"vulnerable_code_cannot_be_controlled_by_adversary",
	"inline_mitigations_already_exist",
}
