package readiness

import (
	"cmp"
	"time"

	"prodsec/rules"
	"prodsec/tools"
)

// The two values of [Readiness.Verdict].
const (
	Ready    = "READY"
	NotReady = "NOT READY"
)

// Report is the verdict on one version. It holds no restricted data.
type Report struct {
	tools.ProductVersion
	Verdict          string        `json:"readiness"`
	RequiredServices []ServiceLine `json:"required_services"`
	Progress         *int          `json:"progress,omitempty"`
	EvidenceLists
	// Advisory is recommended, and never blocks.
	Advisory       []AdviceLine    `json:"advisory,omitempty"`
	Unanswered     []string        `json:"unanswered"`
	Blockers       []string        `json:"blockers"`
	BlockerDetails []rules.Blocker `json:"blocker_details"`
	// Waivers are those that the verdict rests on.
	Waivers []WaiverLine `json:"waivers"`
	// Coverage says how much of the accepted SBOMs was assessed.
	Coverage *rules.Coverage `json:"sbom_coverage,omitempty"`
	SignOff  *SignOffLine    `json:"sign_off,omitempty"`
	// Carriable counts the last version's evidence that could be offered again.
	Carriable int `json:"carriable,omitempty"`
	tools.Basis
}

// A ServiceLine is one required service.
type ServiceLine struct {
	Service string `json:"service"`
	Reason  string `json:"reason"`
	// Rule is the first of Rules.
	Rule       string              `json:"rule"`
	Rules      []string            `json:"rules"`
	Status     rules.ServiceStatus `json:"status"`
	Waived     bool                `json:"waived,omitempty"`
	Unwaivable bool                `json:"unwaivable,omitempty"`
	Citations  []string            `json:"citations,omitempty"`
}

// An AdviceLine is one recommended service or evidence type.
type AdviceLine struct {
	rules.Advice
	Title string `json:"title"`
}

// EvidenceLists says how the required evidence stands. The lists are sorted by type.
type EvidenceLists struct {
	// RequiredEvidence is what READY needs. What is due only at sign-off is in Evidence alone.
	RequiredEvidence []string `json:"required_evidence"`
	// ProvidedEvidence is accepted and has not expired.
	ProvidedEvidence []string `json:"provided_evidence"`
	// MissingEvidence is required, and neither accepted nor waived.
	MissingEvidence []string       `json:"missing_evidence"`
	Evidence        []EvidenceLine `json:"evidence"`
}

// An EvidenceLine is one required evidence type.
type EvidenceLine struct {
	Type      string              `json:"type"`
	Title     string              `json:"title"`
	State     rules.EvidenceState `json:"state"`
	Rules     []string            `json:"rules"`
	ExpiresAt time.Time           `json:"expires_at,omitzero"`
	rules.Terms
	Citations []string `json:"citations,omitempty"`
}

// A WaiverLine is a waiver without its reason.
type WaiverLine struct {
	WaiverID    string    `json:"waiver_id"`
	Requirement string    `json:"requirement"`
	Title       string    `json:"title"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// A SignOffLine is the sign-off in force.
type SignOffLine struct {
	By           rules.Person `json:"by"`
	At           time.Time    `json:"at"`
	SelfApproved bool         `json:"self_approved"`
	// Holds means that every requirement of today's policy is still met.
	Holds bool `json:"holds"`
	// ChangedSince says in general terms what is no longer as it was signed.
	ChangedSince []string `json:"changed_since"`
}

func Of(c *tools.Context, f rules.Facts, v rules.Verdict) (Report, error) {
	signed, err := signOffOf(c, f, v)
	var carry []rules.Evidence
	// One scope's SBOM is enough for READY, so the others may be still to carry.
	hasScans := f.Assessment != nil && len(f.Assessment.Scans) > 0
	if err == nil && (!v.Ready || hasScans) && signed == nil {
		carry, err = CarriableEvidence(c, f)
	}
	return Report{
		ProductVersion:   tools.ProductVersionOf(f),
		Verdict:          VerdictText(v),
		RequiredServices: ServiceLines(c.Policy, v),
		Advisory:         tools.Convert(v.Advice, func(a rules.Advice) AdviceLine { return AdviceLine{a, c.Policy.Title(a.Name)} }),
		Progress:         ProgressOf(v),
		EvidenceLists:    EvidenceListsOf(c.Policy, v),
		Unanswered:       tools.Convert(v.Unanswered, func(q rules.Question) string { return q.Field }),
		Blockers:         tools.Convert(v.Blockers, func(b rules.Blocker) string { return b.Text }),
		BlockerDetails:   tools.OrEmpty(v.Blockers),
		Waivers:          tools.Convert(v.Waivers(), func(w rules.Waiver) WaiverLine { return WaiverLineOf(c.Policy, w) }),
		Coverage:         v.Coverage,
		SignOff:          signed,
		Carriable:        len(carry),
		Basis:            tools.BasisOf(c),
	}, err
}

func VerdictText(v rules.Verdict) string {
	if v.Ready {
		return Ready
	}
	return NotReady
}

func ProgressOf(v rules.Verdict) *int {
	if percent, applies := v.Progress(); applies {
		return &percent
	}
	return nil
}

func ServiceLines(policy *rules.Policy, v rules.Verdict) []ServiceLine {
	return tools.Convert(v.Services, func(s rules.ServiceCheck) ServiceLine {
		return ServiceLine{
			Service: s.Name, Reason: s.Reason, Rule: cmp.Or(s.Rules...), Rules: s.Rules, Status: s.Record.Status, Waived: s.Waiver != nil,
			Unwaivable: s.Unwaivable, Citations: policy.Citations(s.Rules),
		}
	})
}

func WaiverLineOf(policy *rules.Policy, w rules.Waiver) WaiverLine {
	return WaiverLine{WaiverID: w.ID, Requirement: w.Requirement, Title: policy.Title(w.Requirement), ExpiresAt: w.ExpiresAt}
}

func EvidenceListsOf(policy *rules.Policy, v rules.Verdict) EvidenceLists {
	lists := EvidenceLists{RequiredEvidence: []string{}, ProvidedEvidence: tools.OrEmpty(v.Provided), MissingEvidence: []string{}, Evidence: []EvidenceLine{}}
	for _, check := range v.Evidence {
		line := EvidenceLine{Type: check.Name, Title: check.Title, State: check.State, Rules: check.Rules, Terms: check.Terms, Citations: policy.Citations(check.Rules)}
		if check.State == rules.EvidenceAccepted {
			line.ExpiresAt = policy.Expiry(*check.Item)
		}
		if lists.Evidence = append(lists.Evidence, line); check.AtSignOff {
			continue
		}
		lists.RequiredEvidence = append(lists.RequiredEvidence, check.Name)
		if !check.State.Met() {
			lists.MissingEvidence = append(lists.MissingEvidence, check.Name)
		}
	}
	return lists
}
