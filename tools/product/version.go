package product

import (
	"errors"
	"regexp"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// setVersion moves to a new version with the answers copied, or back to an earlier one. With
// fillsBlank, as for a spreadsheet's cell, it names a version that had no name instead.
func (e *productEdit) setVersion(name string, isNew, fillsBlank bool) error {
	if name == "" || sameVersion(name, e.Version.Name) {
		return nil
	}
	if err := tools.CheckText("version", name, tools.MaxLine); err != nil {
		return err
	}
	if isNew {
		e.Product.Version, e.Version.Name = name, name
		return nil
	}
	if e.Version.Name != e.Product.Version {
		return tools.BadArgument("version", "An earlier version cannot be renamed. Give the product's id, not the assessment's.")
	}
	earlier, err := e.Context.Version(e.Product.ID, name)
	if errors.Is(err, store.ErrNotFound) && e.Version.Name == "" && (e.Assessment == nil || fillsBlank && e.Assessment.SignOff == nil) {
		e.Product.Version, e.Version.Name = name, name // it had no name, and is not a new one
		return e.Context.NameVersion(e.Product.ID, e.Version)
	}
	if errors.Is(err, store.ErrNotFound) {
		e.Product.Version, e.Assessment = name, nil
		e.Version = rules.Version{Name: name, Answers: e.Version.Answers, CreatedAt: e.Context.Now}
		return nil
	}
	if err != nil {
		return err
	}
	return e.returnTo(earlier)
}

// returnTo makes an earlier version current. Its verdict would then stand in for
// the newer one's, so once there has been an assessment that is an approval.
func (e *productEdit) returnTo(earlier rules.Version) error {
	past, err := e.Context.AssessmentsOf(e.Product.ID)
	if err != nil {
		return err
	}
	if len(past) > 0 {
		if err := e.approveRescoping(earlier.Name+" is an earlier version, whose verdict would stand in for this one's.", "version"); err != nil {
			return err
		}
	}
	e.Product.Version, e.Version, e.Assessment = earlier.Name, earlier, nil
	for _, f := range past {
		if f.Version.Name == earlier.Name {
			e.Assessment = f.Assessment
		}
	}
	return nil
}

var versionDress = regexp.MustCompile(`^v(?:ersion)? ?(\d)|(\.0)+$`)

// sameVersion takes v4.0, 4.0 and 4 for one version, since spreadsheets and people write all three.
func sameVersion(a, b string) bool {
	return versionDress.ReplaceAllString(rules.Fold(a), "$1") == versionDress.ReplaceAllString(rules.Fold(b), "$1")
}
