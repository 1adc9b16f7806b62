package tools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"prodsec/rules"
	"prodsec/store"
)

// Seen is the optional argument that ties a decision to the state that the person was shown.
type Seen struct {
	Token string `json:"seen,omitempty" jsonschema:"The seen of get_assessment; the call is refused if what it decides has changed since"`
}

// SeenOf returns the token of the product as it is now.
func SeenOf(c *Context, p rules.Product) Seen {
	return Seen{fmt.Sprint(p.Revision, ":", c.Policy.Digest)}
}

// Check refuses, and lists the changes, if the policy has changed or an event that matters has happened since.
func (s Seen) Check(c *Context, f rules.Facts, matters func(store.Event) bool) error {
	if s.Token == "" {
		return nil
	}
	number, policy, _ := strings.Cut(s.Token, ":")
	revision, err := strconv.Atoi(number)
	if err != nil || revision > f.Product.Revision {
		return BadArgument("seen", "seen must be as get_assessment gave it.")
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
	const shown = 10
	title := ProductVersionOf(f).Title()
	refusal := Refuse(Stale, "I did nothing, because %s has changed since you were shown it:", title)
	return refusal.With(changes[max(0, len(changes)-shown):]...)
}
