package admin

import (
	"errors"
	"slices"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// SampleLoaded is the result of load_sample.
type SampleLoaded struct {
	Products int `json:"products"`
}

var loadSample = tools.Define(tools.Tool[struct{}, SampleLoaded]{
	Name:        "load_sample",
	Description: "Fill an empty database with fictional products.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runLoadSample,
})

func runLoadSample(c *tools.Context, _ struct{}) (SampleLoaded, error) {
	products, productsErr := c.CountProducts()
	controls, controlsErr := c.Controls()
	guides, guidesErr := c.DocumentsOn(store.Guides)
	if err := errors.Join(productsErr, controlsErr, guidesErr); err != nil {
		return SampleLoaded{}, err
	}
	if products+len(controls)+len(guides) > 0 {
		return SampleLoaded{}, tools.Refuse(tools.Conflict, "The database already holds products, controls or guides, and sample data is never mixed with real data.")
	}
	sample := config.Sample(c.Now)
	for _, f := range sample {
		if err := addSample((edit.New(c, f))); err != nil {
			return SampleLoaded{}, err
		}
	}
	return SampleLoaded{Products: len(sample)}, addSampleLibrary(c)
}

func addSampleLibrary(c *tools.Context) error {
	for _, control := range config.SampleControls() {
		if err := c.SaveControl(control); err != nil {
			return err
		}
	}
	for name, text := range config.SampleGuides {
		file, err := c.KeepFile(name, text)
		if err == nil {
			_, err = c.AddGuide(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addSample stores the facts along with the history that would have led to them.
func addSample(e *edit.Edit) error {
	if err := e.Context.SaveProduct(e.Product, e.Version, nil); err != nil {
		return err
	}
	created := rules.Act{By: config.SampleReviewer, At: e.Product.CreatedAt}
	story := []sampleEvent{{created, edit.Registered{Title: tools.ProductVersionOf(e.Facts).Title()}}}
	a, signed := e.Assessment, false
	if a != nil {
		if signed = a.Status == rules.StatusComplete; signed {
			a.Status = rules.StatusInProgress
		}
		more, err := addSampleAssessment(e)
		if err != nil {
			return err
		}
		story = append(story, more...)
	}
	slices.SortStableFunc(story, func(a, b sampleEvent) int { return a.act.At.Compare(b.act.At) })
	for _, event := range story {
		if err := e.RecordAct(event.act, event.event); err != nil {
			return err
		}
	}
	// Under a stricter policy than the default, the assessment just stays open.
	last := story[len(story)-1].act
	if signed && len(e.Context.Policy.Evaluate(e.Facts, last.At).Outstanding()) == 0 {
		return e.Sign(last, false)
	}
	return nil
}

type sampleEvent struct {
	act   rules.Act
	event tools.Event
}

func addSampleAssessment(e *edit.Edit) ([]sampleEvent, error) {
	c, a := e.Context, e.Assessment
	if err := c.AddAssessment(e.Facts, a); err != nil {
		return nil, err
	}
	story := []sampleEvent{{rules.Act{By: config.SampleReviewer, At: a.OpenedAt}, edit.AssessmentOpened{ID: a.ID}}}
	for i := range a.Evidence {
		item := &a.Evidence[i]
		if err := c.AddEvidence(a.ID, item); err != nil {
			return nil, err
		}
		named := edit.Item{Type: item.Type, Title: c.Policy.Title(item.Type)}
		story = append(story, sampleEvent{item.Submitted, edit.EvidenceSubmitted{Item: named, How: edit.Fresh}})
		if item.Review != rules.ReviewPending {
			story = append(story, sampleEvent{item.Reviewed, edit.EvidenceReviewed{Item: named, Outcome: item.Review}})
			a.ReadyAt = item.Reviewed.At
		}
	}
	for _, s := range a.Services {
		if err := c.SaveService(a.ID, s); err != nil {
			return nil, err
		}
		story = append(story, sampleEvent{s.Changed, edit.ServiceMarked{Service: s.Name, Status: s.Status}})
	}
	for i := range a.Waivers {
		w := &a.Waivers[i]
		if err := c.AddWaiver(a.ID, w); err != nil {
			return nil, err
		}
		event := edit.WaiverChanged{Requirement: w.Requirement, Title: c.Policy.Title(w.Requirement), State: rules.WaiverRequested}
		story = append(story, sampleEvent{w.Requested, event})
		if w.State != rules.WaiverRequested {
			event.State = w.State
			story = append(story, sampleEvent{w.Decided, event})
		}
	}
	if !c.Policy.Evaluate(e.Facts, a.ReadyAt).Ready {
		return story, nil
	}
	return story, c.UpdateAssessment(a)
}
