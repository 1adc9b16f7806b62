package product

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// setVersion moves to a new version with the answers copied, or back to an earlier one.
// If the current version has no name, it may get this name instead.
func (e *productEdit) setVersion(name string, imported bool) error {
	if name == "" || rules.SameVersion(name, e.Version.Name) {
		return nil
	}
	if err := tools.CheckText("version", name, tools.MaxLine); err != nil {
		return err
	}
	if e.isNew() {
		e.nameVersion(name)
		return nil
	}
	if e.Version.Name != e.Product.Version {
		return tools.BadArgument("version",
			"An earlier version cannot be renamed. Give the product's id, not the assessment's.")
	}

	earlier, err := e.past.version(name)
	if err != nil {
		return err
	}
	if earlier != nil {
		return e.returnTo(*earlier)
	}
	e.startVersion(name, imported)
	return nil
}

func (e *productEdit) nameVersion(name string) {
	e.Product.Version = name
	e.Version.Name = name
}

// startVersion is given a name that none of the product's versions has.
func (e *productEdit) startVersion(name string, imported bool) {
	if e.canNameVersion(imported) {
		e.nameVersion(name)
		e.namesVersion = true
		return
	}
	e.Product.Version = name
	e.Version = rules.Version{Name: name, Answers: e.Version.Answers, CreatedAt: e.Context.Now}
	e.Assessment = nil
}

// canNameVersion reports whether the current version has no name, and can still be given one.
// That is so until it has an assessment or, for an import, until it is signed off.
func (e *productEdit) canNameVersion(imported bool) bool {
	if e.Version.Name != "" {
		return false
	}
	return e.Assessment == nil || (imported && e.Assessment.SignOff == nil)
}

// returnTo makes an earlier version current. Its verdict then replaces the newer
// one's, so this needs an approval if the product has ever had an assessment.
func (e *productEdit) returnTo(earlier rules.Version) error {
	past, err := e.past.assessments()
	if err != nil {
		return err
	}
	if len(past) > 0 {
		what := earlier.Name + " is an earlier version, whose verdict would stand in for this one's."
		if err := e.approveRescoping(what, "version"); err != nil {
			return err
		}
	}

	e.Tests, err = e.Context.TestTallies(e.Product.ID, earlier.Name)
	if err != nil {
		return err
	}
	e.Product.Version = earlier.Name
	e.Version = earlier
	e.Assessment = nil
	for _, f := range past {
		if f.Version.Name == earlier.Name {
			e.Assessment = f.Assessment
		}
	}
	if !e.Assessment.IsEnded() {
		return nil
	}
	e.Assessment.EndedAt = time.Time{} // to go back to a version is to say that it runs again
	return e.Context.ReviveVersion(e.Assessment.ID)
}

// setKeepsVersions says whether the earlier versions stay live after a sign-off.
// To stop that while several are live is an approval, because the next sign-off would end them all.
func (e *productEdit) setKeepsVersions(keeps bool) error {
	if keeps == e.Product.KeepsVersions {
		return nil
	}
	live, err := e.Context.LiveVersions(e.Product.ID)
	if err != nil {
		return err
	}
	if !keeps && len(live) > 1 {
		easing := tools.Easing{
			What:  "The next sign-off would then end " + card.Count(len(live), "live version") + ".",
			Where: "Live versions, on the product's Details",
			Field: "keeps_versions",
		}
		if err := e.ApproveEasing(easing, live[len(live)-1]); err != nil {
			return err
		}
	}
	e.Product.KeepsVersions = keeps
	change, err := e.changeWith(e.Facts, keepingSet{KeepsVersions: keeps})
	if err != nil {
		return err
	}
	return e.Context.RecordChanges(change)
}

type keepingSet struct {
	KeepsVersions bool `json:"keeps_versions"`
}

func (e keepingSet) Describe(t tools.Tense) store.Event {
	summary := t.Verb("chose", "choose") + " that each sign-off ends the versions before it"
	if e.KeepsVersions {
		summary = t.Verb("chose", "choose") + " that each version stays live until a reviewer ends it"
	}
	return store.Event{Action: "keeping_set", Kind: store.EventAssessment, Summary: summary}
}
