package readiness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A SignOffLine is the sign-off in force.
type SignOffLine struct {
	By           rules.Person `json:"by"`
	At           time.Time    `json:"at"`
	SelfApproved bool         `json:"self_approved"`
	// Holds is true if every requirement of today's policy is still met.
	Holds bool `json:"holds"`
	// ChangedSince says in general terms what has changed since the sign-off.
	ChangedSince []string `json:"changed_since"`
}

// reportedChanges are the kinds of event that count as a change since a sign-off.
var reportedChanges = []store.EventKind{store.EventVersion, store.EventAnswers, store.EventOwners, store.EventDetails}

func isSignedOff(f rules.Facts) bool { return f.Assessment != nil && f.Assessment.SignOff != nil }

// signOffOf describes the sign-off in force, or returns nil.
// The history is restricted, so it says only what kind of thing has changed.
func signOffOf(c *tools.Context, f rules.Facts, v rules.Verdict) (*SignOffLine, error) {
	if !isSignedOff(f) {
		return nil, nil
	}
	signOff := f.Assessment.SignOff
	events, err := c.History(f.Product.ID, signOff.Revision, f.Product.Revision)
	if err != nil {
		return nil, err
	}

	changed := []string{}
	for _, kind := range reportedChanges {
		if slices.ContainsFunc(events, func(e store.Event) bool { return e.Kind == kind }) {
			changed = append(changed, "the "+string(kind))
		}
	}
	if signOff.Policy != c.Policy.Digest {
		changed = append(changed, "the policy")
	}
	holds := len(v.Outstanding()) == 0
	if !holds {
		changed = append(changed, "a requirement is no longer met")
	}

	return &SignOffLine{
		By:           signOff.Signed.By,
		At:           signOff.Signed.At,
		SelfApproved: signOff.SelfApproved,
		Holds:        holds,
		ChangedSince: changed,
	}, nil
}

func describeSignOff(l card.Layout, s SignOffLine) string {
	signed := fmt.Sprintf("Signed off by %s on %s", s.By.Label(), l.Date(s.At))
	if s.SelfApproved {
		signed += ", as a self-approval"
	}
	if len(s.ChangedSince) == 0 {
		return signed + ". Nothing has changed since."
	}
	return signed + "."
}

func drawChanges(s SignOffLine) card.Line {
	changes := card.Plain(" " + strings.Join(s.ChangedSince, "; ") + ".")
	return card.NewLine(card.Warning, card.Strong("Changed since:"), changes)
}
