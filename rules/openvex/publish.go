package openvex

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"prodsec/rules"
)

// A Decision is what the reviewers say of one finding, in one package of one product.
type Decision struct {
	// Product and Package are package URLs.
	Product, Package string
	Finding          rules.Finding
	// Triage is nil if they have said nothing.
	Triage *rules.Triage
}

func (d Decision) component() Component {
	if d.Product == d.Package {
		return Component{ID: d.Package}
	}
	return Component{ID: d.Product, Subcomponents: []Component{{ID: d.Package}}}
}

// Decided keeps one decision for each product, package and vulnerability, and drops those that have no triage.
// Two SBOMs may name the same product, which a scanner cannot tell apart. So the decision that clears least is kept.
func Decided(all []Decision) []Decision {
	type key struct{ product, pkg, id string }
	var kept []Decision
	positions := map[key]int{}
	for _, d := range all {
		k := key{d.Product, d.Package, d.Finding.ID()}
		i, seen := positions[k]
		if !seen {
			positions[k] = len(kept)
			kept = append(kept, d)
		} else if clearsLess(d.Triage, kept[i].Triage) {
			kept[i] = d
		}
	}
	return slices.DeleteFunc(kept, func(d Decision) bool { return d.Triage == nil })
}

func clearsLess(a, b *rules.Triage) bool {
	switch {
	case b == nil || a == nil:
		return a == nil
	case isAffected(a) != isAffected(b):
		return isAffected(a)
	default:
		return !a.Until.IsZero() && (b.Until.IsZero() || a.Until.Before(b.Until))
	}
}

// isAffected is true of an accepted risk too, for which the format has no status.
func isAffected(t *rules.Triage) bool {
	return t.Outcome != rules.NotAffected && t.Outcome != rules.Fixed
}

// A Publisher writes the document of one version of a product.
type Publisher struct {
	// Name tells the document from all others. Only a digest of it is published.
	Name   string
	Author string
	// Revision rises with each of the product's decisions.
	Revision int
	// Reasons publishes the reviewers' own words.
	Reasons bool
}

// Publish words the result of [Decided] as it stands at now. A decision that has expired is under investigation.
func (p Publisher) Publish(decisions []Decision, now time.Time) Document {
	type key struct {
		pkg, id string
		triage  *rules.Triage
	}
	var statements []Statement
	positions := map[key]int{}
	for _, d := range decisions {
		k := key{d.Package, d.Finding.ID(), d.Triage}
		if _, seen := positions[k]; !seen {
			positions[k] = len(statements)
			statements = append(statements, p.statement(d, now))
		}
		s := &statements[positions[k]]
		s.Products = append(s.Products, d.component())
	}
	slices.SortStableFunc(statements, func(a, b Statement) int {
		return strings.Compare(a.Vulnerability.Name, b.Vulnerability.Name)
	})

	return Document{
		Context:   context,
		ID:        uuid.NewSHA1(uuid.NameSpaceOID, []byte(p.Name)).URN(),
		Author:    p.Author,
		Timestamp: toSecond(now),
		// The version must rise with any change, and an expiry or a new advisory changes no revision.
		Version:    now.Unix() + int64(p.Revision),
		Tooling:    "prodsec",
		Statements: statements,
	}
}

// statement has no products yet.
func (p Publisher) statement(d Decision, now time.Time) Statement {
	t := d.Triage
	s := Statement{Vulnerability: vulnerabilityOf(d.Finding), Timestamp: toSecond(t.Decided.At)}
	if t.Outcome != rules.Affected && !t.Clears(now) {
		s.Status = UnderInvestigation
		s.StatusNotes = "An earlier decision has expired."
		s.Timestamp = toSecond(t.Until)
		return s
	}

	switch t.Outcome {
	case rules.NotAffected:
		s.Status = NotAffected
		s.Justification = justificationIn(t.Decided.Reason)
		s.Impact = "A security review found that the vulnerability does not affect this product."
		if p.Reasons {
			s.Impact = t.Decided.Reason
		}
		return s
	case rules.Fixed:
		s.Status = Fixed
	default:
		s.Status = Affected
		s.Action = actionFor(d.Finding)
	}
	if p.Reasons {
		s.StatusNotes = t.Decided.Reason
	}
	return s
}

func vulnerabilityOf(f rules.Finding) Vulnerability {
	name := f.ID()
	aliases := slices.Concat(f.IDs, f.CVEs())
	slices.Sort(aliases)
	aliases = slices.DeleteFunc(slices.Compact(aliases), func(id string) bool { return id == name })
	return Vulnerability{Name: name, Aliases: aliases}
}

// justificationIn returns the justification that a reason begins with, or "".
func justificationIn(reason string) string {
	words := strings.ReplaceAll(strings.ToLower(reason), " ", "_")
	for _, justification := range justifications {
		if strings.HasPrefix(words, justification) {
			return justification
		}
	}
	return ""
}

func actionFor(f rules.Finding) string {
	if f.Fixed == "" {
		return "No fix for " + f.Name + " is known. Ask the supplier about mitigations."
	}
	return "Update to a release that has " + f.Name + " " + f.Fixed + " or later, once there is one."
}

func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
