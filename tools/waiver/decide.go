package waiver

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Decision is the arguments of decide_waiver.
type Decision struct {
	WaiverID string `json:"waiver_id" jsonschema:"Such as WVR-001"`
	Decision string `json:"decision" enum:"grant,deny,revoke"`
	Reason   string `json:"reason,omitempty" max:"500"`
	tools.Seen
}

var decideWaiver = tools.Define(tools.Tool[Decision, edit.Change]{
	Name:        "decide_waiver",
	Description: "Grant or deny a waiver that someone else requested, or revoke one.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Run:         decide,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms: []tools.Form{
		tools.ReasonForm("deny", "Deny the waiver", "Deny", "The team sees this."),
		tools.ReasonForm("revoke_waiver", "Revoke the waiver", "Revoke", "The team sees this."),
	},
})

// transitions has, for each decision, the state that the waiver must be in and the state that it gets.
var transitions = map[string]struct{ from, to rules.WaiverState }{
	"grant":  {rules.WaiverRequested, rules.WaiverGranted},
	"deny":   {rules.WaiverRequested, rules.WaiverDenied},
	"revoke": {rules.WaiverGranted, rules.WaiverRevoked},
}

func decide(c *tools.Context, in Decision) (edit.Change, error) {
	f, waiver, err := load(c, in.WaiverID)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Approve(c, in.Seen, f, edit.EventsAbout(waiver.Requirement))
	if err != nil {
		return edit.Change{}, err
	}

	step := transitions[in.Decision]
	if waiver.State != step.from {
		const format = "%s cannot be %s: it stands as %s."
		return edit.Change{}, tools.Refuse(tools.Conflict, format, waiver.ID, step.to, waiver.State)
	}
	if !c.Now.Before(waiver.ExpiresAt) {
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s has already expired.", waiver.ID)
	}
	if step.to == rules.WaiverGranted {
		if err := checkGrant(c, f, *waiver); err != nil {
			return edit.Change{}, err
		}
	}

	waiver.State = step.to
	waiver.Decided = c.Act(tools.OneLine(in.Reason))
	if err := c.SaveDecision(*waiver); err != nil {
		return edit.Change{}, err
	}
	if err := e.Record(changed(c, *waiver), waiver.Decided.Reason); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// load returns a waiver as a pointer into its assessment's facts.
func load(c *tools.Context, id string) (rules.Facts, *rules.Waiver, error) {
	f, err := c.AssessmentWithWaiver(id)
	if errors.Is(err, store.ErrNotFound) {
		return rules.Facts{}, nil, tools.Refuse(tools.NotFound, "There is no waiver “%s”.", id)
	}
	if err != nil {
		return rules.Facts{}, nil, err
	}
	hasID := func(w rules.Waiver) bool { return rules.Fold(w.ID) == rules.Fold(id) }
	i := slices.IndexFunc(f.Assessment.Waivers, hasID)
	return f, &f.Assessment.Waivers[i], nil
}

// checkGrant checks the request against today's policy, which may have changed since it was made.
func checkGrant(c *tools.Context, f rules.Facts, w rules.Waiver) error {
	if w.Requested.By.Is(c.Caller.Person) && !c.AllowSelfApproval {
		return tools.Refuse(tools.Forbidden, "You requested %s, so another reviewer must grant it.", w.ID)
	}
	if w.ExpiresAt.Sub(c.Now) > c.Policy.MaxWaiver+rules.Day {
		return tools.Refuse(tools.Conflict, "%s would last longer than the policy now allows.", w.ID)
	}
	return checkWaivable(c, f, w.Requirement)
}
