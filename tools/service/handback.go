package service

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Handback is the arguments of hand_back_service.
type Handback struct {
	tools.ProductRef
	Service string `json:"service"`
	Reason  string `json:"reason" max:"500" jsonschema:"What the team has done; every member can read it"`
}

var handBackService = tools.Define(tools.Tool[Handback, edit.Change]{
	Name: "hand_back_service",
	Description: "Tell security that the team has dealt with what blocked or failed a service. " +
		"It keeps blocking until a reviewer acts.",
	Class:    tools.Write,
	Audience: tools.Members,
	Run:      handBack,
	Card:     edit.Card,
	Forms: []tools.Form{
		{Name: "hand_back_service", Build: handBackForm},
		tools.ReasonForm("hand_back", "Hand back to security", "Hand back", handBackHint),
	},
	Questions: handBackQuestions,
})

func handBack(c *tools.Context, in Handback) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Open(c, f)
	if err != nil {
		return edit.Change{}, err
	}
	s := f.Assessment.Service(in.Service)
	if !waitsOnTeam(s) {
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s is not waiting on the team.", in.Service)
	}

	reason := tools.OneLine(in.Reason)
	s.Update(rules.ServiceBlocked, rules.Security, c.Act("handed back: "+reason))
	if err := e.SaveService(s); err != nil {
		return edit.Change{}, err
	}
	if err := e.Record(handedBack{Service: s.Name}, reason); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyReviewers(store.TaskBlocker, s.Name); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func waitsOnTeam(s rules.Service) bool {
	return s.Status == rules.ServiceFailed || s.WaitingOn == rules.Team
}

type handedBack struct {
	Service string `json:"service"`
}

func (e handedBack) Describe(t tools.Tense) store.Event {
	return store.Event{
		Action:  "service_handed_back",
		Kind:    store.EventService,
		Subject: e.Service,
		Summary: t.Verb("handed", "hand") + " " + e.Service + " back to security",
	}
}
