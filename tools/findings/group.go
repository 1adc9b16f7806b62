package findings

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/rules/sarif"
	"prodsec/store"
	"prodsec/tools"
)

// A groupKey is what the findings of one group share: their rule, and all that a decision depends on.
// So a decision on a group cannot cover a finding that is worse than the ones shown.
type groupKey struct {
	productID, version  string
	service, tool, rule string
	severity            rules.Severity
	state               rules.FindingState
	proposed, overdue   bool
	// alone is the number of a finding that has no rule, and so is like no other.
	alone int
}

func groupKeyOf(c *tools.Context, f *rules.TestFinding) groupKey {
	key := groupKey{
		productID: f.ProductID,
		version:   f.Version,
		service:   f.Service,
		tool:      f.Tool,
		rule:      f.Rule,
		severity:  f.Severity,
		state:     f.StateAt(c.Now),
		proposed:  f.IsProposed(c.Now),
		overdue:   isOverdue(c, f),
	}
	if f.Rule == "" {
		key.alone = f.Number
	}
	return key
}

// groupOf loads the findings that are like one, oldest first. That one is among them.
func groupOf(c *tools.Context, like located) ([]rules.TestFinding, error) {
	filter := store.InVersion(like.facts)
	filter.Service = like.Service
	all, err := c.TestFindings(filter)
	if err != nil {
		return nil, err
	}
	key := groupKeyOf(c, &like.TestFinding)
	return slices.DeleteFunc(all, func(f rules.TestFinding) bool { return groupKeyOf(c, &f) != key }), nil
}

// seenOf returns the token that ties an action to these findings as they are now, oldest first.
// A run that only moves their lines does not change it. One that finds them in other code does.
func seenOf(c *tools.Context, findings ...rules.TestFinding) string {
	hash := sha256.New()
	for i := range findings {
		f := &findings[i]
		_, _ = fmt.Fprintf(hash, "%d %q %s %s %d %d %s %q %d\n", // a hash takes every write
			f.Number, f.Version, f.Severity, f.StateAt(c.Now), f.ChangedAt.UnixMilli(), f.Until.UnixMilli(),
			f.Suppression, f.Justification, sarif.ParseKeys(f.MatchKeys).Code)
	}
	return fmt.Sprintf("%d:%x", len(findings), hash.Sum(nil)[:6])
}

// A Selection is the arguments that name one finding, or its whole group.
type Selection struct {
	FindingRef
	Group bool   `json:"group,omitempty" jsonschema:"Also every finding in its group of list_findings. This needs seen"`
	Seen  string `json:"seen,omitempty" jsonschema:"The seen of get_finding, or of the group; the call is refused if they have changed since"`
}

// load returns the selected findings, of which there is at least one, and the facts of their version.
// It refuses if they are not as the caller saw them, or if that version is no longer in use.
func (s Selection) load(c *tools.Context) (rules.Facts, []rules.TestFinding, error) {
	named, err := s.locate(c)
	if err != nil {
		return rules.Facts{}, nil, err
	}
	if err := tools.CheckInUse(named.facts); err != nil {
		return rules.Facts{}, nil, err
	}
	if s.Group && s.Seen == "" {
		return rules.Facts{}, nil, tools.BadArgument("seen", "Give the group's seen, from list_findings.")
	}

	selected := []rules.TestFinding{named.TestFinding}
	if s.Group {
		selected, err = groupOf(c, named)
		if err != nil {
			return rules.Facts{}, nil, err
		}
	}
	if s.Seen != "" && s.Seen != seenOf(c, selected...) {
		const format = "I did nothing, because %s changed after you were shown it. Open the findings again."
		return rules.Facts{}, nil, tools.Refuse(tools.Stale, format, s.describe(named.ID()))
	}
	return named.facts, selected, nil
}

func (s Selection) describe(id string) string {
	if s.Group {
		return "the group of " + id
	}
	return id
}
