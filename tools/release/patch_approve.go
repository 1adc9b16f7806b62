package release

import (
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/patch"
)

// PatchApproval is the arguments of approve_patch_release.
type PatchApproval struct {
	tools.ProductRef
	Version string `json:"version" jsonschema:"Such as 4.2.1. A version that does not exist yet is started"`
	tools.Seen
}

var approvePatchRelease = tools.Define(tools.Tool[PatchApproval, edit.Change]{
	Name: "approve_patch_release",
	Description: "Sign off a new version on the last one's evidence and tests. " +
		"Its answers must be the same, and nothing may block.",
	Class:    tools.Approve,
	Audience: tools.Members,
	Run:      approvePatch,
	Card:     edit.Card,

	NeedsMatchedSBOMs: true,
})

func approvePatch(c *tools.Context, in PatchApproval) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	plan, err := in.check(c, f)
	if err != nil {
		return edit.Change{}, err
	}

	e, err := edit.ForVersion(c, f, in.Version)
	if err != nil {
		return edit.Change{}, err
	}
	if err := e.EnsureOpen(); err != nil {
		return edit.Change{}, err
	}
	if err := carryOut(e, plan); err != nil {
		return edit.Change{}, err
	}

	selfApproved, err := e.IsSelfApproved()
	if err != nil {
		return edit.Change{}, err
	}
	ownedBase, err := c.HasStake(c.Caller.Person, plan.Base.Facts)
	if err != nil {
		return edit.Change{}, err
	}
	restsOnSelfApproval := plan.Base.Assessment.SignOff.SelfApproved
	if err := e.Sign(c.Act(""), selfApproved || ownedBase || restsOnSelfApproval); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// check returns the plan, if the caller may approve it, has seen it as it is, and nothing is in its way.
func (in PatchApproval) check(c *tools.Context, f rules.Facts) (*patch.Plan, error) {
	version, err := versionToPatch(c, f, in.Version)
	if err != nil {
		return nil, err
	}
	plan, err := planPatch(c, version)
	if err != nil {
		return nil, err
	}
	// The release rests on the base's assessment, so a stake counts from when that was opened.
	if err := c.AuthorizeApproval(plan.Base.Facts); err != nil {
		return nil, err
	}
	if err := in.Check(c, version, edit.AnyEvent); err != nil {
		return nil, err
	}
	if len(plan.Obstacles) > 0 {
		const format = "%s cannot be a patch release while these stand:"
		title := tools.ProductVersionOf(version).Title()
		return nil, tools.Refuse(tools.Conflict, format, title).With(plan.Obstacles...)
	}
	return plan, nil
}

// carryOut stores the plan's evidence and tests. It then loads the version again, so that the sign-off is judged on
// what is stored, and not on the plan.
func carryOut(e *edit.Edit, plan *patch.Plan) error {
	c := e.Context
	event := patchApproved{Title: tools.ProductVersionOf(e.Facts).Title(), Base: plan.Base.Assessment.ID}
	for _, item := range plan.Offered {
		item.Review = rules.ReviewAccepted
		item.Reviewed = c.Act("")
		if err := c.SaveReview(item); err != nil {
			return err
		}
		event.Evidence = append(event.Evidence, e.Item(item))
	}
	for _, item := range plan.Evidence {
		item.CarriedFrom = item.ID
		item.Submitted = c.Act("")
		item.Reviewed = c.Act("")
		item.Trusted = false
		if err := c.AddEvidence(e.Assessment.ID, &item); err != nil {
			return err
		}
		event.Evidence = append(event.Evidence, e.Item(item))
	}

	var lacking []rules.Service
	for _, s := range plan.Tests {
		if e.Assessment.Service(s.Name).Changed.At.IsZero() { // opening the assessment may have carried it
			lacking = append(lacking, s)
		}
	}
	if err := e.AddTests(lacking); err != nil {
		return err
	}
	if err := e.Record(event, ""); err != nil {
		return err
	}

	stored, err := c.Assessment(e.Assessment.ID)
	if err != nil {
		return err
	}
	e.Facts = stored
	return nil
}

type patchApproved struct {
	Title string `json:"title"`
	// Base is the id of the assessment that it follows, and Evidence is what was accepted from that.
	Base     string      `json:"base"`
	Evidence []edit.Item `json:"evidence"`
}

func (e patchApproved) Describe(tools.Tense) store.Event {
	summary := "approved " + e.Title + " as a patch release after " + e.Base
	if len(e.Evidence) > 0 {
		summary += ", and accepted again " + strings.Join(tools.Convert(e.Evidence, edit.Item.String), ", ")
	}
	return store.Event{Action: "patch_approved", Kind: store.EventAssessment, Summary: summary}
}
