package assessment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Seen is the optional argument that ties a decision to the state that its maker was shown.
type Seen struct {
	Token string `json:"seen,omitempty" jsonschema:"The seen of get_assessment; the call is refused if what it decides has changed since"`
}

func seenOf(c *tools.Call, p rules.Product) Seen {
	return Seen{fmt.Sprint(p.Revision, ":", c.Policy.Digest)}
}

// everything makes any change to the product count.
func everything(store.Event) bool { return true }

// touching makes a change count if it concerns the requirement, or what is being assessed.
func touching(requirements ...string) func(store.Event) bool {
	return func(e store.Event) bool {
		return e.Kind != store.EventSnooze && slices.Contains(requirements, e.Subject) || e.Kind == store.EventAnswers || e.Kind == store.EventVersion
	}
}

// check refuses, with what has changed, if anything that matters has.
func (s Seen) check(c *tools.Call, f rules.Facts, matters func(store.Event) bool) error {
	if s.Token == "" {
		return nil
	}
	number, policy, _ := strings.Cut(s.Token, ":")
	revision, err := strconv.Atoi(number)
	if err != nil || revision > f.Product.Revision {
		return tools.BadArgument("seen", "seen must be as get_assessment gave it.")
	}
	events, err := c.History(f.Product.ID, revision, f.Product.Revision)
	if err != nil {
		return err
	}
	var changes []string
	for _, e := range slices.Backward(events) {
		if matters(e) {
			changes = append(changes, e.By.Label()+" "+e.Summary)
		}
	}
	if policy != c.Policy.Digest {
		changes = append(changes, "The policy changed")
	}
	if len(changes) == 0 {
		return nil
	}
	return tools.Refuse(tools.Stale, "I did nothing, because %s has changed since you were shown it:", subjectOf(f).Title()).With(changes[max(0, len(changes)-10):]...)
}

// approve returns an edit of f's open assessment, if the caller may decide on it and has seen how it stands.
func (s Seen) approve(c *tools.Call, f rules.Facts, matters func(store.Event) bool) (*edit, error) {
	if err := c.AuthorizeApproval(f); err != nil {
		return nil, err
	}
	if err := s.check(c, f, matters); err != nil {
		return nil, err
	}
	return open(c, f)
}

// loadAssessed is load for a tool that needs an assessment to exist.
func (r Ref) loadAssessed(c *tools.Call) (rules.Facts, error) {
	return loadAssessed(c, "assessment_id", r.AssessmentID)
}

func (r ProductRef) loadAssessed(c *tools.Call) (rules.Facts, error) {
	return loadAssessed(c, "product_id", r.ProductID)
}

func loadAssessed(c *tools.Call, field, ref string) (rules.Facts, error) {
	f, err := load(c, tools.Contribute, field, ref)
	if err == nil && f.Assessment == nil {
		_, err = open(c, f)
	}
	return f, err
}
