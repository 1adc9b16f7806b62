package service

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// statusForm shows each service's present status, because the call is tied to that state.
func statusForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := edit.LoadOpen(c, in)
	if err != nil {
		return card.Form{}, err
	}
	mayApprove, err := c.MayApprove(f)
	if err != nil {
		return card.Form{}, err
	}
	if in.Given["status"] == inProgress {
		in.Given["status"] = string(rules.ServiceRunning)
	}

	waitingOn := waitingOnField
	waitingOn.Label = "If it is blocked, who must act"
	return card.Form{
		Title:     "Update a service",
		Submit:    "Update",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": f.Assessment.ID, "seen": tools.SeenOf(c, f.Product).Token},
		Fields: []card.Field{
			serviceField(servicesOf(c, f)),
			{Name: "status", Label: "New status", Kind: card.ChoiceField, Options: statusOptions(mayApprove)},
			{
				Name:      "reason",
				Label:     "Reason",
				Kind:      card.TextField,
				Optional:  true,
				MaxLength: 500,
				Hint:      "A block needs one, and everyone in the workspace can read it, so leave out findings.",
			},
			waitingOn,
		},
	}, nil
}

func statusOptions(mayApprove bool) []card.Option {
	options := []card.Option{
		{Label: "Not started", Value: string(rules.ServiceNotStarted)},
		{Label: "Running", Value: string(rules.ServiceRunning)},
		{Label: "Blocked", Value: string(rules.ServiceBlocked)},
		{Label: "Failed", Value: string(rules.ServiceFailed)},
	}
	if mayApprove {
		options = append(options, card.Option{Label: "Complete", Value: string(rules.ServiceComplete)})
	}
	return options
}

const handBackHint = "Say what you have done. " + tools.SeenByAll

// handBackForm offers the services that wait on the team.
func handBackForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := edit.LoadOpen(c, in)
	if err != nil {
		return card.Form{}, err
	}
	waiting := slices.DeleteFunc(servicesOf(c, f), func(s rules.Service) bool { return !waitsOnTeam(s) })
	if len(waiting) == 0 {
		title := tools.ProductVersionOf(f).Title()
		return card.Form{}, tools.Refuse(tools.Conflict, "No service of %s is waiting on the team.", title)
	}
	return card.Form{
		Title:     "Hand back to security",
		Submit:    "Hand back",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": f.Assessment.ID},
		Fields:    []card.Field{serviceField(waiting), tools.ReasonField(handBackHint)},
	}, nil
}

// servicesOf returns the services that f requires, and then any others that its assessment has.
func servicesOf(c *tools.Context, f rules.Facts) []rules.Service {
	var services []rules.Service
	for _, required := range c.Policy.Scope(f.Version.Answers).Services {
		services = append(services, f.Assessment.Service(required.Name))
	}
	for _, s := range f.Assessment.Services {
		isListed := slices.ContainsFunc(services, func(listed rules.Service) bool { return listed.Name == s.Name })
		if !isListed {
			services = append(services, s)
		}
	}
	return services
}

func serviceField(services []rules.Service) card.Field {
	options := tools.Convert(services, func(s rules.Service) card.Option {
		return card.Option{Label: s.Name + " (" + card.Words(s.Status) + ")", Value: s.Name}
	})
	return card.Field{Name: "service", Label: "Service", Kind: card.ChoiceField, Options: options}
}
