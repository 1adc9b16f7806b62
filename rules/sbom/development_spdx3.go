package sbom

import "slices"

// SPDX 3's relationships by which one package needs others, and the lifecycle scopes that end before a release.
var (
	spdx3Dependencies = []string{"dependsOn", "hasOptionalDependency", "hasPrerequisite"}
	spdx3Linkings     = []string{"hasStaticLink", "hasDynamicLink"}
	developmentScopes = []string{"development", "test", "build"}
)

// needType returns SPDX 2's type for a relationship by which one package needs others, or else "".
func (e *spdx3Element) needType() string {
	isLinking := slices.Contains(spdx3Linkings, e.Relationship)
	isNeed := isLinking || slices.Contains(spdx3Dependencies, e.Relationship)
	switch {
	case isNeed && e.Scope == "runtime", isLinking && e.Scope == "build": // what the build links is shipped
		return "RUNTIME_DEPENDENCY_OF"
	case (isNeed || e.Relationship == "usesTool") && slices.Contains(developmentScopes, e.Scope):
		return "DEV_DEPENDENCY_OF"
	case isNeed:
		return "DEPENDENCY_OF"
	default:
		return ""
	}
}

// eachNeed visits the needs that the element states, in SPDX 2's words.
func (e *spdx3Element) eachNeed(visit func(spdxRelationship) error) error {
	needType := e.needType()
	if needType == "" || len(e.From.ids) == 0 {
		return nil
	}
	for _, used := range e.To.ids {
		if err := visit(spdxRelationship{Element: used, Type: needType, Related: e.From.ids[0]}); err != nil {
			return err
		}
	}
	return nil
}

func spdx3Relationships(raw *rawDocument) relationships {
	return func(visit func(spdxRelationship) error) error {
		return eachElement(raw, func(e *spdx3Element) error { return e.eachNeed(visit) })
	}
}
