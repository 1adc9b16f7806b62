// Package review describes what a reviewer decides on: submitted evidence, waivers and services.
//
// It says what each decision would change, and makes the buttons for it. The assessment's card and the queue both
// use it. Submissions and waivers are restricted, so a tool must show them only to owners and reviewers.
package review

import (
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
)

// A Submission is one piece of evidence with its content.
type Submission struct {
	rules.Evidence
	Title     string    `json:"title"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Flags
	// Retractable is set, by get_evidence_status, if the caller could take it back.
	Retractable bool `json:"retractable,omitempty"`
	// Decides is set on a VEX file that awaits review.
	Decides *VEXPreview `json:"decides,omitempty"`
	// SBOM is set on an SBOM that a reviewer could act on.
	SBOM *SBOM `json:"sbom,omitempty"`
	// Fit is set on an SBOM file that awaits review.
	Fit *Fit `json:"fit,omitempty"`
	// HasChecks is true if check_evidence has something to show. A card adds one of the other two if it has room.
	HasChecks   bool               `json:"has_checks,omitempty"`
	Checks      *checklist.Summary `json:"checks,omitempty"`
	Examination *Examination       `json:"examination,omitempty"`
}

// SubmissionOf describes evidence. [AddFlags] and [AddPreviews] add what must be read from the store.
func SubmissionOf(policy *rules.Policy, e rules.Evidence) Submission {
	s := Submission{Evidence: e, Title: policy.EvidenceType(e.Type).Title, ExpiresAt: policy.Expiry(e)}
	s.HasChecks = e.URL == "" && (e.Type == rules.SBOMType && e.File.ID != "" || len(policy.Checks(e.Type)) > 0)
	return s
}

// Flags are what the scan of a submission's text found.
type Flags struct {
	// Scanned is false for a link, and for a file that was not read whole.
	Scanned bool `json:"scanned"`
	// Flagged counts the findings, by kind.
	Flagged document.Counts `json:"flagged,omitempty"`
	// Unread says what was not read of a PDF, Word or draw.io file, and why.
	Unread string `json:"unread,omitempty"`
}

// FlagsOf returns what the scan of the evidence's text found.
func FlagsOf(c *tools.Context, e rules.Evidence) (Flags, error) {
	if e.URL != "" {
		return Flags{}, nil
	}
	doc, err := c.EvidenceDocument(e.ID)
	if errors.Is(err, store.ErrNotFound) {
		return Flags{}, nil
	}
	if err != nil {
		return Flags{}, err
	}
	return Flags{Scanned: doc.Coverage.Gap == "", Flagged: doc.Findings, Unread: doc.Coverage.Problem()}, nil
}

// AddFlags adds to each submission what the scan of its text found.
func AddFlags(c *tools.Context, submissions []Submission) error {
	var steps []func() error
	for i := range submissions {
		s := &submissions[i]
		steps = append(steps, store.Into(&s.Flags, func() (Flags, error) { return FlagsOf(c, s.Evidence) }))
	}
	return c.Together(steps...)
}

// AddPreviews adds the flags, and what accepting each SBOM or VEX file would change.
func AddPreviews(c *tools.Context, f rules.Facts, submissions []Submission) error {
	steps := []func() error{func() error { return AddFlags(c, submissions) }}
	for i := range submissions {
		s := &submissions[i]
		s.SBOM = SBOMOf(c, f, s.Evidence)
		steps = append(steps,
			store.Into(&s.Decides, func() (*VEXPreview, error) { return VEXPreviewOf(c, f, s.Evidence) }),
			store.Into(&s.Fit, func() (*Fit, error) { return FitOf(c, f, s.Evidence) }))
	}
	return c.Together(steps...)
}
