package patch

import (
	"prodsec/rules"
	"prodsec/tools"
)

// CompareInventories lists the packages that came, went or changed their version between two SBOMs.
func CompareInventories(c *tools.Context, before, after int) (Some[ComponentChange], error) {
	old := contents{versions: map[rules.Package][]string{}}
	if err := old.add(c, before); err != nil {
		return Some[ComponentChange]{}, err
	}
	current := contents{versions: map[rules.Package][]string{}}
	if err := current.add(c, after); err != nil {
		return Some[ComponentChange]{}, err
	}
	return someOf(changedComponents(old.versions, current.versions)), nil
}
