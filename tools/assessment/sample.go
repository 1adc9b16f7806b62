package assessment

import (
	"errors"
	"slices"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// SampleLoaded is the result of load_sample.
type SampleLoaded struct {
	Products int `json:"products"`
}

var loadSample = tools.New(tools.Spec{
	Name:        LoadSample,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "Fill an empty database with fictional products.",
}, func(c *tools.Call, _ struct{}) (SampleLoaded, error) {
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
		if err := (&edit{call: c, Facts: f}).addSample(); err != nil {
			return SampleLoaded{}, err
		}
	}
	return SampleLoaded{Products: len(sample)}, addSampleLibrary(c)
})

func addSampleLibrary(c *tools.Call) error {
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
func (e *edit) addSample() error {
	if err := e.call.SaveProduct(e.Product, e.Version, nil); err != nil {
		return err
	}
	created := rules.Act{By: config.SampleReviewer, At: e.Product.CreatedAt}
	story := []sampleEvent{{created, store.EventDetails, "", "registered " + tools.SubjectOf(e.Facts).Title()}}
	a, signed := e.Assessment, false
	if a != nil {
		if signed = a.Status == rules.StatusComplete; signed {
			a.Status = rules.StatusInProgress
		}
		more, err := e.addSampleAssessment()
		if err != nil {
			return err
		}
		story = append(story, more...)
	}
	slices.SortStableFunc(story, func(a, b sampleEvent) int { return a.act.At.Compare(b.act.At) })
	for _, event := range story {
		if err := e.recordAct(event.act, event.kind, event.subject, event.summary); err != nil {
			return err
		}
	}
	// Under a stricter policy than the default, the assessment just stays open.
	last := story[len(story)-1].act
	if signed && len(e.call.Policy.Evaluate(e.Facts, last.At).Outstanding()) == 0 {
		return e.sign(last, false)
	}
	return nil
}

type sampleEvent struct {
	act              rules.Act
	kind             store.EventKind
	subject, summary string
}

func (e *edit) addSampleAssessment() ([]sampleEvent, error) {
	c, a := e.call, e.Assessment
	if err := c.AddAssessment(e.Facts, a); err != nil {
		return nil, err
	}
	story := []sampleEvent{{rules.Act{By: config.SampleReviewer, At: a.OpenedAt}, store.EventAssessment, "", "opened " + a.ID}}
	for i := range a.Evidence {
		item := &a.Evidence[i]
		if err := c.AddEvidence(a.ID, item); err != nil {
			return nil, err
		}
		title := c.Policy.Title(item.Type)
		story = append(story, sampleEvent{item.Submitted, store.EventEvidence, item.Type, "submitted " + title})
		if item.Review != rules.ReviewPending {
			story = append(story, sampleEvent{item.Reviewed, store.EventEvidence, item.Type, string(item.Review) + " " + title})
			a.ReadyAt = item.Reviewed.At
		}
	}
	for _, s := range a.Services {
		if err := c.SaveService(a.ID, s); err != nil {
			return nil, err
		}
		story = append(story, sampleEvent{s.Changed, store.EventService, s.Name, "marked " + s.Name + " " + words(s.Status)})
	}
	for i := range a.Waivers {
		w := &a.Waivers[i]
		if err := c.AddWaiver(a.ID, w); err != nil {
			return nil, err
		}
		what := " a waiver for " + c.Policy.Title(w.Requirement)
		story = append(story, sampleEvent{w.Requested, store.EventWaiver, w.Requirement, "requested" + what})
		if w.State != rules.WaiverRequested {
			story = append(story, sampleEvent{w.Decided, store.EventWaiver, w.Requirement, string(w.State) + what})
		}
	}
	if !c.Policy.Evaluate(e.Facts, a.ReadyAt).Ready {
		return story, nil
	}
	return story, c.UpdateAssessment(a)
}
