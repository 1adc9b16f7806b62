package sbom

import (
	"slices"
	"strings"

	"prodsec/rules"
)

// IsShipped reports whether nothing in the file says that the component is left out of the release.
func (c Component) IsShipped() bool { return c.Exemption != rules.NotShipped && !c.Development }

var (
	// developmentFlags are properties that are "true" for what is used only to build or test.
	developmentFlags = []string{
		"cdx:npm:package:development", "cdx:composer:package:isDevRequirement",
		"cdx:maven:package:test", "cdx:gradle:package:test",
	}
	// groupProperties name a group of dependencies that a component is in. It may be in several.
	groupProperties = []string{
		"cdx:poetry:group", "cdx:poetry:package:group", "cdx:pipenv:category", "cdx:pyproject:group",
		"cdx:maven:component_scope",
	}
	developmentGroups = []string{"dev", "develop", "development", "test", "tests", "testing", "lint", "docs"}
)

func (e entry) isForDevelopment() bool {
	isMarked := e.Development
	for _, p := range e.Properties {
		value := strings.TrimSpace(p.Value)
		switch {
		case slices.Contains(developmentFlags, p.Name) && value == "true":
			isMarked = true
		case !slices.Contains(groupProperties, p.Name):
		case slices.Contains(developmentGroups, value):
			isMarked = true
		default:
			return e.Development
		}
	}
	return isMarked
}

// shippedFirst orders the entries of one component, so that the one that is kept is shipped if any is.
func shippedFirst(a, b Component) int {
	switch {
	case a.Development == b.Development:
		return 0
	case b.Development:
		return -1
	default:
		return 1
	}
}
