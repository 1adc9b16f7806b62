package service

import (
	"cmp"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Update is the arguments of update_service_status.
type Update struct {
	tools.ProductRef
	Service   string              `json:"service" jsonschema:"Such as DAST or Penetration Testing"`
	Status    rules.ServiceStatus `json:"status" enum:"not_started,running,in_progress,blocked,failed,complete"`
	Reason    string              `json:"reason,omitempty" max:"500" jsonschema:"Needed for a block, whose reason every member can read"`
	WaitingOn rules.Party         `json:"waiting_on,omitempty" enum:"team,security" jsonschema:"Who must act on a block; the team by default"`
	tools.Seen
}

var updateService = tools.Define(tools.Tool[Update, edit.Change]{
	Name: "update_service_status",
	Description: "Start, block or fail one kind of testing for a product. " +
		"To complete or unblock one is an approval, which only a person can give.",
	Class:    tools.Write,
	Audience: tools.Members,
	Needs:    tools.Reviewer,
	Prepare:  checkUpdate,
	Run:      update,
	Card:     edit.Card,
	Then:     edit.ShowAssessment,
	Forms: []tools.Form{
		{Name: "service_status", Build: statusForm},
		tools.ReasonForm("block", "Block a service", "Block", tools.SeenByAll, waitingOnField),
		tools.ReasonForm("fail", "Fail a service", "Fail", "Only the owners and reviewers see this."),
	},
	Questions: updateQuestions,
})

var waitingOnField = card.Field{
	Name:    "waiting_on",
	Label:   "Who must act",
	Kind:    card.ChoiceField,
	Initial: string(rules.Team),
	Options: []card.Option{
		{Label: "The team", Value: string(rules.Team)},
		{Label: "Security", Value: string(rules.Security)},
	},
}

// inProgress is another word for [rules.ServiceRunning].
const inProgress = "in_progress"

func checkUpdate(_ tools.Settings, in *Update) error {
	if in.Status == inProgress {
		in.Status = rules.ServiceRunning
	}
	in.Reason = tools.OneLine(in.Reason)
	if in.Status == rules.ServiceBlocked && in.Reason == "" {
		return tools.BadArgument("reason", "Say what is blocking it.")
	}
	return nil
}

func update(c *tools.Context, in Update) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "product_id", in.ProductID)
	if err != nil {
		return edit.Change{}, err
	}
	name, err := edit.FindService(c, f, in.Service)
	if err != nil {
		return edit.Change{}, err
	}
	if err := in.Check(c, f, edit.EventsAbout(name)); err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Open(c, f)
	if err != nil {
		return edit.Change{}, err
	}
	if in.Status == rules.ServiceComplete {
		easing := tools.Easing{What: "That would pass " + name + ".", Where: e.ReviewButtons()}
		if err := e.ApproveEasing(easing, f); err != nil {
			return edit.Change{}, err
		}
	}

	before := f.Assessment.Service(name)
	after := before
	after.Update(in.Status, cmp.Or(in.WaitingOn, rules.Team), c.Act(in.Reason))
	if isChange(before, after) {
		if err := apply(e, after); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}

func isChange(before, after rules.Service) bool {
	if after.Status != before.Status || after.WaitingOn != before.WaitingOn || before.IsCarried() {
		return true
	}
	// To say "running" again on a later day is the update that ends a stall.
	endsStall := after.Status == rules.ServiceRunning && after.Changed.At.Sub(before.Changed.At) >= rules.Day
	return endsStall || after.Changed.Reason != before.Changed.Reason
}

// apply stores a changed service, starts the assessment if it must, and tells whoever must act next.
func apply(e *edit.Edit, s rules.Service) error {
	if err := e.MarkService(s); err != nil {
		return err
	}

	switch {
	case s.Status == rules.ServiceBlocked && s.WaitingOn == rules.Security:
		return e.NotifyReviewers(store.TaskBlocker, s.Name)
	case s.Status == rules.ServiceBlocked, s.Status == rules.ServiceFailed:
		return e.NotifyOwners()
	}
	return nil
}
