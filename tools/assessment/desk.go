package assessment

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// An Assessment is the whole of one assessment.
type Assessment struct {
	readiness.Report
	OpenedAt time.Time `json:"opened_at,omitzero"`
	// Outstanding is what stands in the way of a sign-off.
	Outstanding []string `json:"outstanding"`
	tools.Seen
	// Desk is given only to owners and reviewers.
	Records *Records `json:"desk,omitempty"`
}

// A Records is the restricted records of an assessment, and what the caller may do with them.
type Records struct {
	IsReviewer bool `json:"is_reviewer"`
	MayApprove bool `json:"may_approve"`
	// Unreviewed awaits a decision, and Standing is the accepted evidence that the verdict rests on.
	Unreviewed []review.Submission `json:"unreviewed"`
	Standing   []review.Submission `json:"standing"`
	// Owed are the SBOMs that speak for scopes that are rejected, expired or erased, where there are several scopes.
	Owed []review.Submission `json:"owed_scopes,omitempty"`
	// ScopesLeftOut are those that the last version had an SBOM for, and this one has not.
	ScopesLeftOut []string `json:"scopes_left_out,omitempty"`
	// Waivers are those that are pending or in force.
	Waivers []review.Waiver `json:"waivers"`
	// Services has the required ones, and any other that has failed.
	Services []rules.Service `json:"services"`
}

var getAssessment = tools.Define(tools.Tool[tools.AssessmentRef, Assessment]{
	Name:        "get_assessment",
	Description: "The whole of one assessment: its verdict, evidence, services and waivers, and what stands before sign-off.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runGetAssessment,
	Card:        deskCard,
	Cues:        assessmentCues,
	Help:        []tools.Help{{Ask: "review PRODUCT", Gives: "its evidence, services and waivers, and what to do next"}},
})

func runGetAssessment(c *tools.Context, in tools.AssessmentRef) (Assessment, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Assessment{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	readiness, err := readiness.Of(c, f, v)
	out := Assessment{Report: readiness, Outstanding: v.Outstanding(), Seen: tools.SeenOf(c, f.Product)}
	if err != nil || f.Assessment == nil {
		return out, err
	}
	out.OpenedAt = f.Assessment.OpenedAt
	if c.Reveal(f.Product) {
		out.Records, err = deskOf(c, f, v)
	}
	return out, err
}

func deskOf(c *tools.Context, f rules.Facts, v rules.Verdict) (*Records, error) {
	a := f.Assessment
	d := &Records{
		IsReviewer: c.Caller.Role >= tools.Reviewer, Standing: []review.Submission{}, Waivers: []review.Waiver{},
		Unreviewed: tools.Convert(a.Unreviewed(), func(e rules.Evidence) review.Submission { return review.SubmissionOf(c.Policy, e) }),
		Services:   tools.Convert(v.Services, func(s rules.ServiceCheck) rules.Service { return s.Record }),
	}
	for _, check := range v.Evidence {
		if check.State == rules.EvidenceAccepted && check.Name != rules.SBOMType {
			d.Standing = append(d.Standing, review.SubmissionOf(c.Policy, *check.Item))
		}
	}
	if a.Status != rules.StatusCancelled {
		d.addScopes(c, f)
	}
	for _, w := range a.Waivers {
		if w.Pending(c.Now) || w.InForce(c.Now) {
			d.Waivers = append(d.Waivers, review.Waiver{Waiver: w, Title: c.Policy.Title(w.Requirement)})
		}
	}
	for _, s := range a.Services {
		if !s.FailedAt.IsZero() && !slices.Contains(d.Services, s) {
			d.Services = append(d.Services, s)
		}
	}
	if err := review.AddPreviews(c, f, d.Unreviewed); err != nil {
		return nil, err
	}
	if err := review.AddFlags(c, d.Standing); err != nil {
		return nil, err
	}
	if err := review.AddFlags(c, d.Owed); err != nil {
		return nil, err
	}
	var err error
	if d.ScopesLeftOut, err = review.ScopesLeftOut(c, f); err != nil {
		return nil, err
	}
	d.MayApprove, err = c.MayApprove(f)
	return d, err
}

// addScopes adds each scope's SBOM whether or not one is required, since its findings count either way.
func (d *Records) addScopes(c *tools.Context, f rules.Facts) {
	scopes := c.Policy.SBOMStandings(f.Assessment, c.Now)
	for _, scope := range scopes {
		if scope.State == rules.EvidenceAwaiting {
			continue
		}
		s := review.SubmissionOf(c.Policy, *scope.Item)
		s.SBOM = review.SBOMOf(c, f, *scope.Item)
		if scope.State == rules.EvidenceAccepted {
			d.Standing = append(d.Standing, s)
		} else if len(scopes) > 1 {
			d.Owed = append(d.Owed, s)
		}
	}
}
