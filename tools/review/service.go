package review

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A ServiceMove is a change of a service's status that a card offers.
type ServiceMove struct {
	// IsApproval is set if the move passes the service or removes its blocker.
	IsApproval bool

	label string
	to    rules.ServiceStatus
	// form, if set, names the form that asks for a reason.
	form string
}

var (
	start        = ServiceMove{label: "Start", to: rules.ServiceRunning}
	testAgain    = ServiceMove{label: "Test again", to: rules.ServiceRunning}
	reopen       = ServiceMove{label: "Reopen", to: rules.ServiceRunning}
	resume       = ServiceMove{label: "Resume", to: rules.ServiceRunning, IsApproval: true}
	stillRunning = ServiceMove{label: "Still running", to: rules.ServiceRunning, IsApproval: true}
	complete     = ServiceMove{label: "Complete", to: rules.ServiceComplete, IsApproval: true}
	block        = ServiceMove{label: "Block", to: rules.ServiceBlocked, form: "block"}
	fail         = ServiceMove{label: "Fail", to: rules.ServiceFailed, form: "fail"}
)

// ServiceMoves returns the moves that make sense from a status.
func ServiceMoves(from rules.ServiceStatus, stalled bool) []ServiceMove {
	if stalled {
		return []ServiceMove{stillRunning, complete, block, fail}
	}
	switch from {
	case rules.ServiceRunning:
		return []ServiceMove{complete, block, fail}
	case rules.ServiceBlocked:
		return []ServiceMove{resume, complete, fail}
	case rules.ServiceFailed:
		return []ServiceMove{testAgain, complete}
	case rules.ServiceComplete:
		return []ServiceMove{reopen}
	default:
		return []ServiceMove{start, complete, block}
	}
}

// ServiceActions returns a button for each of the [ServiceMoves], approvals included.
func (b Buttons) ServiceActions(service string, from rules.ServiceStatus, stalled bool) []card.Action {
	return tools.Convert(ServiceMoves(from, stalled), func(m ServiceMove) card.Action {
		return b.MoveService(service, m)
	})
}

// MoveService returns the button of one move.
func (b Buttons) MoveService(service string, m ServiceMove) card.Action {
	button := b.SetService(m.label, service, m.to)
	if m.form != "" {
		return button.WithForm(m.form, service)
	}
	return button
}

// SetService returns a button that gives a service a new status.
func (b Buttons) SetService(label, service string, to rules.ServiceStatus) card.Action {
	arguments := card.Args{"product_id": b.AssessmentID, "service": service, "status": string(to)}
	return b.button(label, "update_service_status", arguments)
}
