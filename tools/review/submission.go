package review

import (
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
)

// A Submission is one piece of evidence with its content.
type Submission struct {
	rules.Evidence
	Title     string    `json:"title"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Scanned is false for a link, and for a file that is not text or is too large. Flagged counts what the scan found, by kind.
	Scanned bool            `json:"scanned"`
	Flagged document.Counts `json:"flagged,omitempty"`
	// Decides is set, where it is up for review, on a VEX file.
	Decides *VEXPreview `json:"decides,omitempty"`
	// SBOM is set on an SBOM, where a reviewer could act on it.
	SBOM *SBOM `json:"sbom,omitempty"`
}

func SubmissionOf(policy *rules.Policy, e rules.Evidence) Submission {
	return Submission{Evidence: e, Title: policy.EvidenceType(e.Type).Title, ExpiresAt: policy.Expiry(e)}
}

// FlagsOf gives what the scan of evidence found, and reports whether there was one.
func FlagsOf(c *tools.Context, e rules.Evidence) (_ document.Counts, scanned bool, _ error) {
	if e.URL != "" {
		return nil, false, nil
	}
	d, err := c.EvidenceDocument(e.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, false, nil
	}
	return d.Findings, err == nil, err
}

func AddFlags(c *tools.Context, submissions []Submission) (err error) {
	for i := 0; i < len(submissions) && err == nil; i++ {
		submissions[i].Flagged, submissions[i].Scanned, err = FlagsOf(c, submissions[i].Evidence)
	}
	return err
}

// AddPreviews adds what a reviewer should know before deciding.
func AddPreviews(c *tools.Context, f rules.Facts, submissions []Submission) error {
	err := AddFlags(c, submissions)
	for i := 0; i < len(submissions) && err == nil; i++ {
		submissions[i].SBOM = SBOMOf(c, f, submissions[i].Evidence)
		submissions[i].Decides, err = VEXPreviewOf(c, f, submissions[i].Evidence)
	}
	return err
}
