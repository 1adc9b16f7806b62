package readiness

import (
	"prodsec/tools"
	"prodsec/tools/card"
)

// A Lead is the part that a product's card shows in full, and the read that asks for it.
type Lead struct {
	label string
	tool  string
	// argument is the one that names the product.
	argument string
	why      bool
}

// The parts of a product's card.
var (
	LeadReadiness = Lead{label: "Readiness", tool: "check_assessment_readiness", argument: "product_id"}
	LeadStatus    = Lead{label: "Status", tool: "get_assessment_status", argument: "assessment_id"}
	LeadBlockers  = Lead{label: "Blockers", tool: "get_blockers", argument: "assessment_id"}
	LeadEvidence  = Lead{label: "Evidence", tool: "get_evidence_status", argument: "assessment_id"}
	LeadReview    = Lead{label: "Review", tool: "get_assessment", argument: "assessment_id"}
	LeadDetails   = Lead{label: "Details", tool: "get_product_info", argument: "product_id"}
	leadFindings  = Lead{label: "Findings", tool: "list_findings", argument: "product_id"}
	LeadWhy       = Lead{label: "Why?", tool: "check_assessment_readiness", argument: "product_id", why: true}
)

// leadsWithButtons leaves out the status and the blockers, because the readiness shows both.
var leadsWithButtons = []Lead{LeadReadiness, LeadEvidence, leadFindings, LeadReview, LeadDetails, LeadWhy}

// otherParts returns the buttons for the parts that the card does not show.
func otherParts(s Standing, shown Lead) []card.Action {
	var buttons []card.Action
	if s.Superseded {
		buttons = append(buttons, card.RequestButton("Current version", shown.request(s.ProductID)).AsPrimary())
	}
	for _, lead := range leadsWithButtons {
		hasNothingToShow := lead == LeadReview && s.AssessmentID == ""
		if lead != shown && !hasNothingToShow {
			buttons = append(buttons, card.RequestButton(lead.label, lead.requestFor(s.ProductVersion)))
		}
	}
	return buttons
}

// requestFor asks for this part of v, even after the product has moved on to another version.
func (lead Lead) requestFor(v tools.ProductVersion) card.Request {
	switch {
	case v.AssessmentID != "":
		return lead.request(v.AssessmentID)
	case v.Version != "":
		return lead.request(v.ProductID).With("version", v.Version)
	default:
		return lead.request(v.ProductID)
	}
}

func (lead Lead) request(id string) card.Request {
	request := card.NewRequest(lead.tool, card.Args{lead.argument: id})
	if lead.why {
		return request.With("why", true)
	}
	return request
}
