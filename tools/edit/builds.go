package edit

// This file keeps a pipeline that names a new version for every build from leaving an open assessment for each.

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// keptBuilds is how many builds stay open beside the newest, for each sign-off that they follow.
const keptBuilds = 2

// makeRoomForBuild comes before a pipeline's upload. If that starts a version, or names one that was set aside,
// it sets older builds aside. It takes the named one up again.
func makeRoomForBuild(c *tools.Context, ref, version string) error {
	f, err := c.Load(tools.Contribute, "product_id", ref)
	if err != nil {
		return err
	}
	named, found, err := c.LoadVersion(f, version)
	if err != nil {
		return err
	}
	if !found {
		return setAsideOldBuilds(c, f.Product.ID)
	}
	if named.Assessment == nil || named.Assessment.Status != rules.StatusCancelled {
		return nil
	}
	wasSetAside, err := isBuild(c, named)
	if err != nil || !wasSetAside {
		return err
	}

	if err := setAsideOldBuilds(c, f.Product.ID); err != nil {
		return err
	}
	named, err = c.Assessment(named.Assessment.ID) // for the product's new revision
	if err != nil {
		return err
	}
	return New(c, named).moveBuild(rules.StatusInProgress)
}

// isBuild reports whether f has an assessment in which no person has done anything.
func isBuild(c *tools.Context, f rules.Facts) (bool, error) {
	if f.Assessment == nil {
		return false, nil
	}
	actors, err := c.ActorsIn(f.Product.ID, f.Assessment.ID)
	if err != nil {
		return false, err
	}
	return len(actors) > 0 && !slices.ContainsFunc(actors, tools.IsHuman), nil
}

// setAsideOldBuilds cancels the open assessments of a product's builds, but for the newest.
func setAsideOldBuilds(c *tools.Context, productID string) error {
	newestFirst, err := c.VersionsInUse(productID)
	if err != nil {
		return err
	}
	seen := map[string]int{} // by the id of the sign-off that they follow
	revision := 0
	for _, f := range newestFirst {
		if f.Assessment == nil || !f.Assessment.Status.Open() {
			continue
		}
		isUntouched, err := isBuild(c, f)
		if err != nil {
			return err
		}
		if !isUntouched {
			continue
		}
		base, _, err := c.Predecessor(f)
		if err != nil {
			return err
		}
		seen[base.AssessmentID]++
		if seen[base.AssessmentID] <= keptBuilds {
			continue
		}

		f.Product.Revision = max(f.Product.Revision, revision) // the last build has added to the history
		e := New(c, f)
		if err := e.moveBuild(rules.StatusCancelled); err != nil {
			return err
		}
		if err := e.pruneBuild(); err != nil {
			return err
		}
		revision = e.Product.Revision
	}
	return nil
}

// pruneBuild deletes what the pipeline sent for a build that is set aside. Its job sends that again when it is rerun.
func (e *Edit) pruneBuild() error {
	for _, item := range e.Assessment.Evidence {
		if item.File.ID == "" {
			continue
		}
		if _, err := e.Context.PruneEvidence(e.Assessment.ID, item); err != nil {
			return err
		}
	}
	return nil
}

func (e *Edit) moveBuild(status rules.Status) error {
	e.Assessment.Status = status
	if err := e.Context.UpdateAssessment(e.Assessment); err != nil {
		return err
	}
	return e.Record(buildMoved{Title: tools.ProductVersionOf(e.Facts).Title(), Status: status}, "")
}

type buildMoved struct {
	Title  string       `json:"title"`
	Status rules.Status `json:"status"`
}

func (e buildMoved) Describe(tools.Tense) store.Event {
	if e.Status == rules.StatusCancelled {
		summary := "set " + e.Title + " aside, since newer builds have followed it"
		return store.Event{Action: "build_set_aside", Kind: store.EventAssessment, Summary: summary}
	}
	return store.Event{Action: "build_resumed", Kind: store.EventAssessment, Summary: "took " + e.Title + " up again"}
}
