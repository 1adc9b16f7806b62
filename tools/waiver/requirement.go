package waiver

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
)

// requirements names what f must provide. It includes failed services, which block even when no longer required.
func requirements(c *tools.Context, f rules.Facts) []string {
	scope := c.Policy.Scope(f.Version.Answers)
	var names []string
	for _, r := range slices.Concat(scope.Evidence, scope.Services) {
		names = append(names, r.Name)
	}
	if f.Assessment == nil {
		return names
	}
	for _, s := range f.Assessment.Services {
		if !s.FailedAt.IsZero() && !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}

// findRequirement takes a requirement's name or title, as people type them, and returns its name.
func findRequirement(c *tools.Context, f rules.Facts, typed string) (string, error) {
	wanted := rules.Fold(card.Words(typed))
	names := requirements(c, f)
	for _, name := range names {
		if wanted == rules.Fold(card.Words(name)) || wanted == rules.Fold(c.Policy.Title(name)) {
			return name, nil
		}
	}
	hint := spell.Hint(typed, names)
	return "", tools.BadArgument("requirement", "%q is not required of %s; %s", typed, f.Product.Name, hint)
}

// checkWaivable refuses a requirement that the policy does not let anyone waive.
// A scan that covers too little can be waived even where the SBOM itself cannot.
func checkWaivable(c *tools.Context, f rules.Facts, name string) error {
	if name == rules.SBOMType {
		coverage := c.Policy.Evaluate(f, c.Now).Coverage
		if coverage != nil && coverage.Short {
			return nil
		}
	}
	for _, r := range c.Policy.Scope(f.Version.Answers).Required() {
		if r.Name != name || !r.Unwaivable {
			continue
		}
		title := c.Policy.Title(name)
		sources := strings.Join(slices.Concat(r.Rules, c.Policy.Citations(r.Rules)), "; ")
		return tools.BadArgument("requirement", "The policy does not let %s be waived (%s).", title, sources)
	}
	return nil
}
