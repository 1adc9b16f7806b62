package scan

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
)

// RequireAdvisories is [FindAdvisories], but refuses if there are none.
func (m Matcher) RequireAdvisories(c *tools.Context, id string) ([]sbom.Advisory, error) {
	advisories, err := FindAdvisories(c, m.Feeds, id)
	if err != nil {
		return nil, err
	}
	if len(advisories) == 0 && m.Sync == 0 { // the sample data's advisories are there without a sync
		const message = "No advisories are loaded yet. " +
			"They are fetched when the first SBOM is submitted, or by an admin's prodsec advisories sync."
		return nil, tools.Refuse(tools.Conflict, message)
	}
	if len(advisories) == 0 {
		const format = "None of the advisories that I have is about %s, so I cannot tell who is affected. " +
			"If it is new, an admin can run prodsec advisories sync. Meanwhile, ask who ships the package."
		return nil, tools.Refuse(tools.NotFound, format, id)
	}
	return advisories, nil
}

// FindAdvisories returns the advisories that have the id, and those that have one of their aliases.
// They are sorted by package.
func FindAdvisories(c *tools.Context, feeds Feeds, id string) ([]sbom.Advisory, error) {
	id = strings.ToUpper(id)
	advisories, err := advisoriesCalled(c, feeds, id)
	if err != nil {
		return nil, err
	}
	for _, alias := range AliasesOf(id, advisories) {
		more, err := advisoriesCalled(c, feeds, alias)
		if err != nil {
			return nil, err
		}
		advisories = append(advisories, more...)
	}

	byKey := map[string]sbom.Advisory{}
	for _, a := range advisories {
		byKey[a.Ecosystem+" "+a.Key()+" "+a.IDs[0]] = a
	}
	keys := slices.Sorted(maps.Keys(byKey))
	return tools.Convert(keys, func(key string) sbom.Advisory { return byKey[key] }), nil
}

func advisoriesCalled(c *tools.Context, feeds Feeds, id string) ([]sbom.Advisory, error) {
	var all []sbom.Advisory
	for _, feed := range feeds {
		advisories, err := c.AdvisoriesByID(feed.Load, id)
		if err != nil {
			return nil, err
		}
		all = append(all, advisories...)
	}
	return all, nil
}

// AliasesOf returns the other ids that the advisories give to id, in upper case.
func AliasesOf(id string, advisories []sbom.Advisory) []string {
	var aliases []string
	for _, a := range advisories {
		if IsFromDistro(a) {
			continue
		}
		for _, alias := range a.IDs {
			alias = strings.ToUpper(alias)
			if alias != id && !slices.Contains(aliases, alias) {
				aliases = append(aliases, alias)
			}
		}
	}
	return aliases
}

// IsFromDistro reports whether a is a Linux distribution's advisory. Such a one may cover many vulnerabilities.
func IsFromDistro(a sbom.Advisory) bool { return sbom.IsDistro(a.Ecosystem) }

// IsCVE reports whether id, in upper case, is a CVE's.
func IsCVE(id string) bool { return strings.HasPrefix(id, "CVE-") }

// FindingsOf returns the stored findings of one vulnerability, by inventory.
func FindingsOf(c *tools.Context, id string, advisories []sbom.Advisory) (map[int][]rules.Finding, error) {
	byInventory, err := c.FindingsFrom(advisories)
	if err != nil {
		return nil, err
	}
	if !IsCVE(id) {
		return byInventory, nil
	}

	// A distribution's advisory may cover other CVEs too, which have findings of their own.
	isOtherCVE := func(f rules.Finding) bool { return sbom.IsDistro(f.Ecosystem) && !f.Concerns(id) }
	for inventory, findings := range byInventory {
		byInventory[inventory] = slices.DeleteFunc(findings, isOtherCVE)
	}
	return byInventory, nil
}
