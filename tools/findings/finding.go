package findings

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A Finding is a test finding as it stands now in one version, under the policy in force.
type Finding struct {
	FindingID string             `json:"finding_id"`
	Title     string             `json:"title"`
	Severity  rules.Severity     `json:"severity"`
	State     rules.FindingState `json:"state"`
	Service   string             `json:"service"`
	Rule      string             `json:"rule"`
	Location  string             `json:"location"`
	// Due is the last day on which to fix it, as YYYY-MM-DD in UTC. It is empty if the policy sets none.
	Due      string `json:"due"`
	Overdue  bool   `json:"overdue"`
	Blocking bool   `json:"blocking"`

	ProductID   string `json:"product_id"`
	ProductName string `json:"product_name"`
	Version     string `json:"version"`
	// Tool is empty for what a tester added.
	Tool  string `json:"tool,omitempty"`
	Scope string `json:"scope,omitempty"`
	// Until is when its acceptance ends, or ended.
	Until time.Time `json:"until,omitzero"`
	// Proposed means that a report suppresses it, and no reviewer has answered. Justification is the report's reason.
	Proposed      bool   `json:"suppression_proposed,omitempty"`
	Justification string `json:"justification,omitempty"`

	details string
}

func findingOf(c *tools.Context, product rules.Product, stored *rules.TestFinding) Finding {
	f := Finding{
		FindingID:   stored.ID(),
		Title:       stored.Title,
		Severity:    stored.Severity,
		State:       stored.StateAt(c.Now),
		Service:     stored.Service,
		Rule:        stored.Rule,
		Location:    stored.Location(),
		Overdue:     isOverdue(c, stored),
		Blocking:    blocks(c, stored),
		ProductID:   product.ID,
		ProductName: product.Name,
		Version:     stored.Version,
		Tool:        stored.Tool,
		Scope:       stored.Scope,
		Until:       stored.Until,
		Proposed:    stored.IsProposed(c.Now),
		details:     stored.Details,
	}
	if due := c.Policy.Tests.Due(stored.Severity, stored.FoundAt); !due.IsZero() {
		f.Due = due.Format(time.DateOnly)
	}
	if f.Proposed {
		f.Justification = stored.Justification
	}
	return f
}

func blocks(c *tools.Context, f *rules.TestFinding) bool {
	return f.StateAt(c.Now).IsOpen() && c.Policy.Tests.Blocks(f.Severity) || isOverdue(c, f)
}

func isOverdue(c *tools.Context, f *rules.TestFinding) bool {
	return f.StateAt(c.Now).IsOpen() && c.Policy.Tests.IsOverdue(f.Severity, f.FoundAt, c.Now)
}

// A FindingRef is the arguments that name one finding in one version.
type FindingRef struct {
	FindingID string `json:"finding_id" jsonschema:"Such as FND-001"`
	Version   string `json:"version,omitempty" jsonschema:"An earlier version that is still live. Leave it out for the current one"`
}

func (f Finding) ref() FindingRef { return FindingRef{FindingID: f.FindingID, Version: f.Version} }

// A located finding comes with the facts of its version.
type located struct {
	rules.TestFinding
	facts rules.Facts
}

// locate loads the finding, if the caller owns its product or is a reviewer.
// With no version it takes the current one or, if that lacks the finding, the newest that has it.
func (r FindingRef) locate(c *tools.Context) (located, error) {
	number, ok := rules.ParseTestFindingID(r.FindingID)
	if !ok {
		return located{}, tools.BadArgument("finding_id", "A finding's id is like FND-001. list_findings gives them.")
	}
	copies, err := c.TestFindings(store.TestFindingFilter{Number: number})
	if err != nil {
		return located{}, err
	}
	if len(copies) == 0 {
		return located{}, tools.Refuse(tools.NotFound, "There is no finding %s.", r.FindingID).On("finding_id")
	}

	versions, err := r.candidates(c, copies[0].ProductID)
	if err != nil {
		return located{}, err
	}
	for _, f := range versions {
		filter := store.InVersion(f)
		filter.Number = number
		found, err := c.TestFindings(filter)
		if err != nil {
			return located{}, err
		}
		if len(found) > 0 {
			return located{TestFinding: found[0], facts: f}, nil
		}
	}
	const format = "%s is not in %s. Name the version in which it was found."
	title := tools.ProductVersionOf(versions[0]).Title()
	return located{}, tools.Refuse(tools.NotFound, format, copies[0].ID(), title).On("version")
}

// candidates returns the versions to look in, in order. There is at least one.
func (r FindingRef) candidates(c *tools.Context, productID string) ([]rules.Facts, error) {
	f, err := loadAnyVersion(c, productID, r.Version)
	if err != nil {
		return nil, err
	}
	if r.Version != "" {
		return []rules.Facts{f}, nil
	}
	return c.VersionsInUse(productID)
}

// loadAnyVersion loads a version, even one that has ended, if the caller owns the product or is a reviewer.
func loadAnyVersion(c *tools.Context, product, version string) (rules.Facts, error) {
	ref := tools.ProductVersionRef{
		ProductRef: tools.ProductRef{ProductID: product},
		VersionRef: tools.VersionRef{Version: version},
	}
	f, err := ref.View(c)
	if err != nil {
		return rules.Facts{}, err
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return rules.Facts{}, err
	}
	return f, nil
}

// otherVersions returns the product's versions that are in use, except f's.
func otherVersions(c *tools.Context, f rules.Facts) ([]rules.Facts, error) {
	all, err := c.VersionsInUse(f.Product.ID)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(other rules.Facts) bool { return other.Version.Name == f.Version.Name }), nil
}
