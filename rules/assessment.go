package rules

import (
	"slices"
	"strings"
	"time"
)

// Status is where an assessment stands.
type Status string

// The statuses of an assessment. Only a sign-off sets StatusComplete.
const (
	StatusIntake     Status = "intake"
	StatusScoping    Status = "scoping"
	StatusInProgress Status = "in_progress"
	StatusBlocked    Status = "blocked"
	StatusComplete   Status = "complete"
	StatusCancelled  Status = "cancelled"
)

// Open reports whether an assessment with this status can still be written to.
func (s Status) Open() bool { return s != StatusComplete && s != StatusCancelled }

// An Assessment covers one version of a product. Its lists are oldest first.
type Assessment struct {
	ID         string     `json:"id"`
	Status     Status     `json:"status"`
	TargetDate string     `json:"target_date,omitempty"` // as 2006-01-02
	OpenedAt   time.Time  `json:"opened_at"`
	ReadyAt    time.Time  `json:"ready_at,omitzero"` // when it first became READY; for statistics only
	Evidence   []Evidence `json:"evidence"`
	Services   []Service  `json:"services"`
	Waivers    []Waiver   `json:"waivers"`
	// Scans are those of [Assessment.CountedSBOMs].
	Scans []Scan `json:"scans,omitempty"`
	// Clues are those of all its evidence that has been read, whether or not that still counts.
	Clues []Clue `json:"clues,omitempty"`
	// SignOff is the one in force, or nil.
	SignOff *SignOff `json:"sign_off,omitempty"`
	// EndedAt is when the signed-off version stopped being live.
	EndedAt time.Time `json:"ended_at,omitzero"`
	// RiskToldAt is when the owners were told that the live version is at risk. It is zero once it has recovered.
	RiskToldAt time.Time `json:"-"`

	// These organise security's work. No verdict depends on them, so a sign-off does not freeze them.
	// Assignee is the reviewer who has the assessment, or zero.
	Assignee Person  `json:"-"`
	Clock    Clock   `json:"-"`
	Request  Request `json:"-"`
}

// IsLive reports whether the assessment is signed off, and its version has not ended. A nil one is not.
func (a *Assessment) IsLive() bool {
	return a != nil && a.Status == StatusComplete && a.EndedAt.IsZero()
}

// IsEnded reports whether the assessment is signed off, and its version no longer runs anywhere. A nil one is not.
func (a *Assessment) IsEnded() bool { return a != nil && !a.EndedAt.IsZero() }

// IsOver reports whether the assessment is neither open nor live: it was cancelled, or its version has ended.
func (a *Assessment) IsOver() bool { return !a.Status.Open() && !a.IsLive() }

// Service returns the record of the named service. A service with no record is not started.
func (a *Assessment) Service(name string) Service {
	if i := slices.IndexFunc(a.Services, func(s Service) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return a.Services[i]
	}
	return Service{Name: name, Status: ServiceNotStarted}
}

// Unreviewed lists the submissions that await a review, except those that are erased or superseded.
// Of the SBOM files of one scope it lists only the newest, though the findings of the others still count.
func (a *Assessment) Unreviewed() []Evidence {
	var pending []Evidence
	for _, e := range a.Evidence {
		switch e.Review {
		case ReviewPending:
			if e.Erased {
				continue
			}
			if e.Type == SBOMType {
				pending = slices.DeleteFunc(pending, e.IsFileLike)
			}
			pending = append(pending, e)
		case ReviewAccepted:
			pending = slices.DeleteFunc(pending, e.supersedes)
		}
	}
	return pending
}

// An Act is something that a person did.
type Act struct {
	By     Person    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
}

// Review is a reviewer's decision on a piece of evidence.
type Review string

// The outcomes of a review.
const (
	ReviewPending  Review = "submitted"
	ReviewAccepted Review = "accepted"
	ReviewRejected Review = "rejected"
	// ReviewRetired is for the SBOMs of a scope that is no longer shipped, or was misnamed. They do not count.
	ReviewRetired Review = "retired"
	// ReviewRetracted is for what its submitter took back before any decision. It does not count.
	ReviewRetracted Review = "retracted"
)

// IsSetAside reports whether evidence with this outcome is treated as if it had never been submitted.
func (r Review) IsSetAside() bool { return r == ReviewRetired || r == ReviewRetracted }

// Evidence is one submission: a link, a text or a file, all three restricted.
type Evidence struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	// Scope is the part of the product that an SBOM is about. It is restricted too.
	Scope string `json:"scope,omitempty"`
	// ScopeGiven means that the sender named the scope. Otherwise it is the SBOM's subject.
	ScopeGiven bool   `json:"scope_given,omitempty"`
	URL        string `json:"url,omitempty"`
	Text       string `json:"text,omitempty"`
	File       File   `json:"file,omitzero"`
	Submitted  Act    `json:"submitted"`
	Review     Review `json:"review"`
	Reviewed   Act    `json:"reviewed,omitzero"`
	// Trusted means that it was accepted as it was uploaded, and that nobody has reviewed it since.
	Trusted bool `json:"trusted,omitempty"`
	// Unnamed means that a pipeline sent it to a live version without naming that, and that nobody has reviewed it
	// since. It may be of other code, so it never takes the place of the version's own SBOM.
	Unnamed bool `json:"unnamed,omitempty"`
	// DatedAt is when this content was first submitted. Carrying it to another
	// version keeps the date, so it cannot be made to last for ever.
	DatedAt time.Time `json:"dated_at"`
	// ValidUntil is the submitter's own limit, if any.
	ValidUntil time.Time `json:"valid_until,omitzero"`
	// CarriedFrom is the id of the earlier assessment's evidence that this repeats.
	CarriedFrom string `json:"carried_from,omitempty"`
	// Erased means that a redaction removed its content, so it meets no requirement and must be sent again.
	Erased bool `json:"erased,omitempty"`
}

// IsWatched reports whether e is an SBOM or a VEX file, which a version still takes after its sign-off.
func (e Evidence) IsWatched() bool {
	return (e.Type == SBOMType || e.Type == VEXType) && e.File.ID != ""
}

// IsFileLike reports whether e and other are both files, of the same type and scope.
func (e Evidence) IsFileLike(other Evidence) bool {
	return e.File.ID != "" && other.File.ID != "" && e.Type == other.Type && e.Scope == other.Scope
}

// A File describes stored content.
type File struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// ServiceStatus is where one kind of testing stands.
type ServiceStatus string

// The statuses of a service.
const (
	ServiceNotStarted ServiceStatus = "not_started"
	ServiceRunning    ServiceStatus = "running"
	ServiceBlocked    ServiceStatus = "blocked"
	ServiceFailed     ServiceStatus = "failed"
	ServiceComplete   ServiceStatus = "complete"
)

// Party is one of the two sides that can be asked to act.
type Party string

// The parties.
const (
	Team     Party = "team"
	Security Party = "security"
)

// A Service is the record of one kind of testing in one assessment.
type Service struct {
	Name    string        `json:"name"`
	Status  ServiceStatus `json:"status"`
	Changed Act           `json:"changed"`
	// WaitingOn says who must act while the service is blocked.
	WaitingOn Party `json:"waiting_on,omitempty"`
	// FailedAt is set by a failure and cleared only by completion.
	FailedAt time.Time `json:"failed_at,omitzero"`
	// Carried is set if the test was completed for an earlier version.
	Carried Carry `json:"carried,omitzero"`
}

// Update moves the service to status. waitingOn counts only for a block.
func (s *Service) Update(status ServiceStatus, waitingOn Party, act Act) {
	s.Status = status
	s.Changed = act
	s.WaitingOn = ""
	s.Carried = Carry{}
	switch status {
	case ServiceBlocked:
		s.WaitingOn = waitingOn
	case ServiceFailed:
		s.FailedAt = act.At
	case ServiceComplete:
		s.FailedAt = time.Time{}
	}
}

// WaiverState is what has been decided about a waiver. Lapsing is not a state:
// it is derived from the expiry.
type WaiverState string

// The states of a waiver.
const (
	WaiverRequested WaiverState = "requested"
	WaiverGranted   WaiverState = "granted"
	WaiverDenied    WaiverState = "denied"
	WaiverRevoked   WaiverState = "revoked"
)

// A Waiver excuses one service or evidence type of one assessment for a while.
type Waiver struct {
	ID          string      `json:"id"`
	Requirement string      `json:"requirement"`
	Requested   Act         `json:"requested"`
	ExpiresAt   time.Time   `json:"expires_at"`
	State       WaiverState `json:"state"`
	Decided     Act         `json:"decided,omitzero"`
}

// InForce reports whether the waiver counts at now.
func (w Waiver) InForce(now time.Time) bool {
	return w.State == WaiverGranted && now.Before(w.ExpiresAt)
}

// Pending reports whether the waiver could still be granted at now.
func (w Waiver) Pending(now time.Time) bool {
	return w.State == WaiverRequested && now.Before(w.ExpiresAt)
}

// A SignOff is a reviewer's statement that an assessment is complete.
type SignOff struct {
	ID           string `json:"id"`
	Signed       Act    `json:"signed"`
	SelfApproved bool   `json:"self_approved"`
	Policy       string `json:"policy"` // the digest of the policy then in force
	// Revision is the product's revision just after signing. A later entry in its history is a change since then.
	Revision int `json:"revision"`
}
