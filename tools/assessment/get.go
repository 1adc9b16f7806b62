package assessment

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/clue"
	"prodsec/tools/patch"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// An Assessment is the result of get_assessment.
type Assessment struct {
	readiness.Report
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Outstanding is what must still be done before a sign-off.
	Outstanding []string `json:"outstanding"`
	tools.Seen
	// Records are given only to owners and reviewers.
	Records *Records `json:"desk,omitempty"`
}

// Records are the restricted part of an assessment, and what the caller may do with it.
type Records struct {
	IsReviewer bool `json:"is_reviewer"`
	MayApprove bool `json:"may_approve"`
	// Party is the one for which the caller speaks.
	Party rules.Party `json:"party"`
	// Request is what the team has asked for, and still waits for.
	Request *rules.Request `json:"request,omitempty"`
	// Unreviewed is the evidence that awaits a decision.
	Unreviewed []review.Submission `json:"unreviewed"`
	// Accepted is the evidence that the verdict depends on.
	Accepted []review.Submission `json:"standing"`
	// Owed has the rejected, expired or erased SBOM of each scope that needs a new one.
	// It is empty if the product has only one scope.
	Owed []review.Submission `json:"owed_scopes,omitempty"`
	// ScopesLeftOut had an SBOM in the last version, and have none in this one.
	ScopesLeftOut []string        `json:"scopes_left_out,omitempty"`
	Unscanned     patch.Unscanned `json:"unscanned,omitempty"`
	// MassClosures are those of the runs since the last sign-off. See [rules.MassClosures].
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
	// Contradictions block the sign-off, and Dismissed do not.
	Contradictions []clue.Contradiction `json:"contradictions,omitempty"`
	Dismissed      []clue.Contradiction `json:"dismissed,omitempty"`
	// Waivers are those that are pending or in force.
	Waivers []review.Waiver `json:"waivers"`
	// Services has the required ones, and any other that has failed.
	Services []rules.Service `json:"services"`
}

var getAssessment = tools.Define(tools.Tool[tools.AssessmentVersionRef, Assessment]{
	Name: "get_assessment",
	Description: "The whole of one assessment: its verdict, evidence, services and waivers, and what stands before " +
		"sign-off.",
	Class:     tools.Read,
	Audience:  tools.Members,
	Run:       get,
	Card:      assessmentCard,
	Help:      []tools.Help{{Ask: "review PRODUCT", Gives: "its evidence, services and waivers, and what to do next"}},
	Questions: assessmentQuestions,
	Purpose:   tools.ShowsAssessment,
})

func get(c *tools.Context, in tools.AssessmentVersionRef) (Assessment, error) {
	f, err := in.View(c)
	if err != nil {
		return Assessment{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	report, err := readiness.Of(c, f, v)
	if err != nil {
		return Assessment{}, err
	}

	out := Assessment{Report: report, Outstanding: v.Outstanding(), Seen: tools.SeenOf(c, f.Product)}
	if f.Assessment == nil {
		return out, nil
	}
	out.OpenedAt = f.Assessment.OpenedAt
	if !c.Reveal(f.Product) {
		return out, nil
	}
	out.Records, err = recordsOf(c, f, v)
	if err != nil {
		return Assessment{}, err
	}
	out.Records.Contradictions, out.Records.Dismissed = clue.Contradictions(c.Policy, f)
	return out, nil
}

func recordsOf(c *tools.Context, f rules.Facts, v rules.Verdict) (*Records, error) {
	mayApprove, err := c.MayApprove(f)
	if err != nil {
		return nil, err
	}
	scopesLeftOut, err := review.ScopesLeftOut(c, f)
	if err != nil {
		return nil, err
	}
	closures, err := c.MassClosures(f.Product.ID)
	if err != nil {
		return nil, err
	}
	unscanned, err := patch.UnscannedOf(c, f)
	if err != nil {
		return nil, err
	}
	r := &Records{
		IsReviewer:    c.Caller.Role >= tools.Reviewer,
		MayApprove:    mayApprove,
		Party:         c.PartyIn(f.Product),
		Unreviewed:    []review.Submission{},
		Accepted:      []review.Submission{},
		ScopesLeftOut: scopesLeftOut,
		Unscanned:     unscanned,
		MassClosures:  closures,
		Waivers:       activeWaivers(c, f.Assessment),
		Services:      servicesOf(f.Assessment, v),
	}
	if request, isOpen := f.Assessment.OpenRequest(); isOpen {
		r.Request = &request
	}
	if err := r.addEvidence(c, f, v); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Records) addEvidence(c *tools.Context, f rules.Facts, v rules.Verdict) error {
	for _, item := range f.Assessment.Unreviewed() {
		r.Unreviewed = append(r.Unreviewed, review.SubmissionOf(c.Policy, item))
	}
	for _, check := range v.Evidence {
		if check.State == rules.EvidenceAccepted && check.Name != rules.SBOMType {
			r.Accepted = append(r.Accepted, review.SubmissionOf(c.Policy, *check.Item))
		}
	}
	if f.Assessment.Status != rules.StatusCancelled {
		r.addSBOMs(c, f)
	}

	if err := review.AddPreviews(c, f, r.Unreviewed); err != nil {
		return err
	}
	if err := review.AddExaminations(c, review.PendingIn(&f, r.Unreviewed)); err != nil {
		return err
	}
	if err := review.AddFlags(c, r.Accepted); err != nil {
		return err
	}
	return review.AddFlags(c, r.Owed)
}

// addSBOMs adds each scope's SBOM even if none is required, because its findings count either way.
func (r *Records) addSBOMs(c *tools.Context, f rules.Facts) {
	scopes := c.Policy.SBOMScopeStates(f.Assessment, c.Now)
	for _, scope := range scopes {
		if scope.State == rules.EvidenceAwaiting {
			continue
		}
		s := review.SubmissionOf(c.Policy, *scope.Item)
		s.SBOM = review.SBOMOf(c, f, *scope.Item)
		if scope.State == rules.EvidenceAccepted {
			r.Accepted = append(r.Accepted, s)
		} else if len(scopes) > 1 {
			r.Owed = append(r.Owed, s)
		}
	}
}

func activeWaivers(c *tools.Context, a *rules.Assessment) []review.Waiver {
	waivers := []review.Waiver{}
	for _, w := range a.Waivers {
		if w.Pending(c.Now) || w.InForce(c.Now) {
			waivers = append(waivers, review.Waiver{Waiver: w, Title: c.Policy.Title(w.Requirement)})
		}
	}
	return waivers
}

func servicesOf(a *rules.Assessment, v rules.Verdict) []rules.Service {
	services := tools.Convert(v.Services, func(s rules.ServiceCheck) rules.Service { return s.Record })
	for _, s := range a.Services {
		if !s.FailedAt.IsZero() && !slices.Contains(services, s) {
			services = append(services, s)
		}
	}
	return services
}
