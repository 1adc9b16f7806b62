package rules

import (
	"math"
	"slices"
	"strings"
	"time"
)

// A Verdict is the result of applying the policy to one version's facts at one moment.
type Verdict struct {
	// Ready means that the assessment can begin: no deciding answer is unknown,
	// and all required evidence is accepted or waived, except what is due only
	// at sign-off. It is not a sign-off.
	Ready      bool            `json:"ready"`
	Unanswered []Question      `json:"unanswered"`
	Evidence   []EvidenceCheck `json:"evidence"`
	// Provided names the evidence types that are accepted, required or not, sorted.
	Provided []string       `json:"provided"`
	Services []ServiceCheck `json:"services"`
	Blockers []Blocker      `json:"blockers"`
	// Advice is what the policy recommends and does not require.
	Advice []Advice `json:"advice,omitempty"`
	// WaivedFailures excuse services that failed and are no longer required.
	WaivedFailures []Waiver `json:"waived_failures,omitempty"`
	// Coverage is nil if no SBOM is accepted.
	Coverage *Coverage `json:"coverage,omitempty"`
	// ScanWaiver is the waiver for the SBOM, when one scope is accepted
	// but some scope is not, or was not assessed well enough.
	ScanWaiver *Waiver `json:"scan_waiver,omitempty"`
}

// Advice is a recommended service or evidence type.
type Advice struct {
	Requirement
	Followed bool `json:"followed"`
}

// EvidenceState is the state of one required evidence type.
type EvidenceState string

// The states of required evidence. Only accepted and waived satisfy the requirement.
const (
	EvidenceAccepted EvidenceState = "accepted"
	EvidenceWaived   EvidenceState = "waived"
	EvidenceAwaiting EvidenceState = "awaiting_review"
	EvidenceRejected EvidenceState = "rejected"
	EvidenceExpired  EvidenceState = "expired"
	EvidenceMissing  EvidenceState = "missing"
)

// Met reports whether the state satisfies the requirement.
func (s EvidenceState) Met() bool { return s == EvidenceAccepted || s == EvidenceWaived }

// An EvidenceCheck is the outcome for one required evidence type.
type EvidenceCheck struct {
	Requirement
	Title string        `json:"title"`
	State EvidenceState `json:"state"`
	// Item is the submission that decides State, if any.
	Item *Evidence `json:"item,omitempty"`
	// Waiver is set when the requirement rests on one.
	Waiver *Waiver `json:"waiver,omitempty"`
}

// A ServiceCheck is the outcome for one required service.
type ServiceCheck struct {
	Requirement
	Record Service `json:"record"`
	// NotCarried says why an earlier version's test no longer stands for this one.
	NotCarried string `json:"not_carried,omitempty"`
	// Waiver is set when the requirement rests on one.
	Waiver *Waiver `json:"waiver,omitempty"`
}

// Met reports whether the service is complete or waived.
func (c ServiceCheck) Met() bool { return c.Record.Status == ServiceComplete || c.Waiver != nil }

// Unfinished is the service's line in [Verdict.Outstanding], if it is not met and does not block.
func (c ServiceCheck) Unfinished() string { return c.Name + " is not complete" }

// BlockerKind says what sort of thing is in the way.
type BlockerKind string

// The kinds of blocker.
const (
	BlockUnanswered       BlockerKind = "unanswered"
	BlockEvidenceMissing  BlockerKind = "evidence_missing"
	BlockEvidenceRejected BlockerKind = "evidence_rejected"
	BlockEvidenceExpired  BlockerKind = "evidence_expired"
	BlockEvidenceAwaiting BlockerKind = "evidence_awaiting_review"
	BlockServiceBlocked   BlockerKind = "service_blocked"
	BlockServiceFailed    BlockerKind = "service_failed"
	BlockServiceStalled   BlockerKind = "service_stalled"
	BlockFindings         BlockerKind = "findings"
	BlockNotScanned       BlockerKind = "not_scanned"
	BlockContradiction    BlockerKind = "contradiction"
	BlockNoOwner          BlockerKind = "no_owner"
	BlockRetired          BlockerKind = "retired"
	// BlockWaiverLapsed arises only after a sign-off. Before one, a lapsed waiver
	// just lets the requirement's own blocker return.
	BlockWaiverLapsed BlockerKind = "waiver_lapsed"
)

// A Blocker is one thing in the way. It holds no restricted data.
type Blocker struct {
	Kind BlockerKind `json:"kind"`
	// About is the field, evidence type or service concerned.
	About     string    `json:"about"`
	Text      string    `json:"text"`
	WaitingOn Party     `json:"waiting_on"`
	Since     time.Time `json:"since"`
	Rules     []string  `json:"rules"`
}

// IsEvidence reports whether About is an evidence type.
func (b Blocker) IsEvidence() bool { return strings.HasPrefix(string(b.Kind), "evidence_") }

// IsService reports whether About is a service that is blocked, has failed or has stalled.
func (b Blocker) IsService() bool { return strings.HasPrefix(string(b.Kind), "service_") }

// Progress is the percentage of required services that are complete or waived.
// It does not apply when none is required.
func (v Verdict) Progress() (percent int, applies bool) {
	if len(v.Services) == 0 {
		return 0, false
	}
	met := 0
	for _, s := range v.Services {
		if s.Met() {
			met++
		}
	}
	return int(math.Round(100 * float64(met) / float64(len(v.Services)))), true
}

// Outstanding lists what stands in the way of a sign-off: every blocker, and
// every requirement that is not met and does not block yet.
func (v Verdict) Outstanding() []string {
	lines := []string{}
	for _, b := range v.Blockers {
		lines = append(lines, b.Text)
	}
	for _, s := range v.Services {
		if !s.Met() && !v.hasBlockerAbout(s.Name) {
			lines = append(lines, s.Unfinished())
		}
	}
	for _, e := range v.Evidence {
		if !e.State.Met() && !v.hasBlockerAbout(e.Name) {
			lines = append(lines, e.Title+" is due at sign-off")
		}
	}
	return lines
}

func (v *Verdict) hasBlockerAbout(name string) bool {
	return slices.ContainsFunc(v.Blockers, func(b Blocker) bool { return b.About == name })
}

// Waivers lists the waivers that the verdict rests on.
func (v Verdict) Waivers() []Waiver {
	var waivers []Waiver
	for _, e := range v.Evidence {
		if e.Waiver != nil {
			waivers = append(waivers, *e.Waiver)
		}
	}
	for _, s := range v.Services {
		if s.Waiver != nil {
			waivers = append(waivers, *s.Waiver)
		}
	}
	if v.ScanWaiver != nil {
		waivers = append(waivers, *v.ScanWaiver)
	}
	return append(waivers, v.WaivedFailures...)
}
