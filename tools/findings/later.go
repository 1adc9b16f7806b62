package findings

// A finding in an earlier version that is still in use goes to the later versions too. Otherwise it would be lost when
// one that had already started is signed off.

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// laterVersions returns the other versions in use that are current, or were started after f's.
func laterVersions(c *tools.Context, f rules.Facts) ([]rules.Facts, error) {
	others, err := otherVersions(c, f)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(others, func(other rules.Facts) bool {
		return other.Version.Name != f.Product.Version && !other.Version.CreatedAt.After(f.Version.CreatedAt)
	}), nil
}

func saveFromTester(e *edit.Edit, changes store.TestFindingChanges) error {
	c := e.Context
	if err := c.SaveTestFindings(&e.Facts, changes); err != nil {
		return err
	}
	versions, err := laterVersions(c, e.Facts)
	if err != nil {
		return err
	}
	added := tools.Convert(changes.Added, func(f rules.TestFinding) int { return f.Number })
	for _, later := range versions {
		if err := reopenInherited(c, later, changes); err != nil {
			return err
		}
		if err := c.CopyTestFindings(e.Facts, later.Version.Name, added); err != nil {
			return err
		}
	}
	return nil
}

// passOnRun passes on what a run has added or reopened. known are the findings that its version had before.
func (u *uploader) passOnRun(m *merger, known []rules.TestFinding, changes store.TestFindingChanges) error {
	if m.counts.New+m.counts.Reopened == 0 {
		return nil
	}
	c := u.Context
	versions, err := laterVersions(c, u.Facts)
	if err != nil {
		return err
	}
	for _, later := range versions {
		if err := reopenInherited(c, later, changes); err != nil {
			return err
		}
		theirs, err := c.FindingsOfRun(later, m.service, m.run.Tool, m.run.Scope)
		if err != nil {
			return err
		}
		if err := c.CopyTestFindings(u.Facts, later.Version.Name, m.addedAndNotIn(theirs, known)); err != nil {
			return err
		}
	}
	return nil
}

// addedAndNotIn returns the numbers of the added findings, less those that a later version's own runs have found.
func (m *merger) addedAndNotIn(theirs, known []rules.TestFinding) []int {
	isShared := make(map[int]bool, len(known))
	for i := range known {
		isShared[known[i].Number] = true
	}
	var ownFinds []sarif.Known
	for i := range theirs {
		if !isShared[theirs[i].Number] {
			ownFinds = append(ownFinds, m.identify(&theirs[i]))
		}
	}

	results := tools.Convert(m.addedFrom, func(result *sarif.Result) sarif.Result { return *result })
	var numbers []int
	for i, paired := range sarif.Pair(ownFinds, results) {
		if paired == sarif.Unpaired {
			numbers = append(numbers, m.added[i].Number)
		}
	}
	return numbers
}

// reopenInherited reopens in a later version what changes has reopened, unless it was fixed in that version itself.
func reopenInherited(c *tools.Context, later rules.Facts, changes store.TestFindingChanges) error {
	isBack := map[int]bool{}
	for i := range changes.Changed {
		if changes.Changed[i].State == rules.FindingOpen {
			isBack[changes.Changed[i].Number] = true
		}
	}
	if len(isBack) == 0 {
		return nil
	}

	reopened := store.TestFindingChanges{Act: changes.Act}
	err := c.EachTestFinding(store.InVersion(later), func(f *rules.TestFinding) {
		if isBack[f.Number] && f.State == rules.FindingFixed && !f.ChangedAt.After(later.Version.CreatedAt) {
			twin := *f
			twin.SetState(rules.FindingOpen, c.Now)
			reopened.Changed = append(reopened.Changed, twin)
		}
	})
	if err != nil {
		return err
	}
	return c.SaveTestFindings(&later, reopened)
}
