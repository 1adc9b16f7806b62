package admin

import (
	"slices"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// addSampleProduct stores the facts, and a history that would have led to them.
func addSampleProduct(c *tools.Context, f rules.Facts) error {
	if err := c.SaveProduct(f.Product, f.Version, nil); err != nil {
		return err
	}
	var events timeline
	registration := rules.Act{By: config.SampleReviewer, At: f.Product.CreatedAt}
	events.add(registration, edit.Registered{Title: tools.ProductVersionOf(f).Title()})

	a := f.Assessment
	isSigned := a != nil && a.Status == rules.StatusComplete
	if isSigned {
		a.Status = rules.StatusInProgress // the sign-off below completes it
	}
	if a != nil {
		if err := addSampleAssessment(c, f); err != nil {
			return err
		}
		events.addAssessment(c.Policy, a)
	}

	e := edit.New(c, f)
	slices.SortStableFunc(events, func(a, b timelineEntry) int { return a.act.At.Compare(b.act.At) })
	for _, entry := range events {
		if err := e.RecordAct(entry.act, entry.event); err != nil {
			return err
		}
	}
	if !isSigned {
		return nil
	}

	if err := e.ReloadScans(rules.Evidence{Type: rules.SBOMType}); err != nil {
		return err
	}
	last := events[len(events)-1].act
	if len(c.Policy.Evaluate(e.Facts, last.At).Outstanding()) > 0 {
		return nil // the policy is stricter than the default, so the assessment stays open
	}
	return e.Sign(last, false)
}

func addSampleAssessment(c *tools.Context, f rules.Facts) error {
	a := f.Assessment
	if err := c.AddAssessment(f, a); err != nil {
		return err
	}
	for i, item := range a.Evidence {
		if err := keepSampleFile(c, &a.Evidence[i]); err != nil {
			return err
		}
		if err := c.AddEvidence(a.ID, &a.Evidence[i]); err != nil {
			return err
		}
		if item.Review != rules.ReviewPending {
			a.ReadyAt = item.Reviewed.At
		}
	}
	for _, service := range a.Services {
		if err := c.SaveService(a.ID, service); err != nil {
			return err
		}
	}
	for i := range a.Waivers {
		if err := c.AddWaiver(a.ID, &a.Waivers[i]); err != nil {
			return err
		}
	}

	if !c.Policy.Evaluate(f, a.ReadyAt).Ready {
		return nil
	}
	return c.UpdateAssessment(a) // this stores ReadyAt
}

// A timeline is the events of one sample product, before they are sorted and recorded.
type timeline []timelineEntry

type timelineEntry struct {
	act   rules.Act
	event tools.Event
}

func (t *timeline) add(act rules.Act, event tools.Event) {
	*t = append(*t, timelineEntry{act: act, event: event})
}

func (t *timeline) addAssessment(policy *rules.Policy, a *rules.Assessment) {
	t.add(rules.Act{By: config.SampleReviewer, At: a.OpenedAt}, edit.AssessmentOpened{ID: a.ID})
	for _, evidence := range a.Evidence {
		item := edit.Item{Type: evidence.Type, Title: policy.Title(evidence.Type)}
		t.add(evidence.Submitted, edit.EvidenceSubmitted{Item: item, How: edit.Fresh})
		if evidence.Review != rules.ReviewPending {
			t.add(evidence.Reviewed, edit.EvidenceReviewed{Item: item, Outcome: evidence.Review})
		}
	}
	for _, service := range a.Services {
		t.add(service.Changed, edit.ServiceMarked{Service: service.Name, Status: service.Status})
	}
	for _, waiver := range a.Waivers {
		event := edit.WaiverChanged{
			Requirement: waiver.Requirement,
			Title:       policy.Title(waiver.Requirement),
			State:       rules.WaiverRequested,
		}
		t.add(waiver.Requested, event)
		if waiver.State != rules.WaiverRequested {
			event.State = waiver.State
			t.add(waiver.Decided, event)
		}
	}
}
