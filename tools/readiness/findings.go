package readiness

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// FindingsRequest asks for the open test findings of v. Only its owners and reviewers get an answer.
func FindingsRequest(v tools.ProductVersion) card.Request { return leadFindings.requestFor(v) }

// findingsButton lists the findings behind a blocker of test findings.
func findingsButton(v tools.ProductVersion, kind rules.BlockerKind) card.Action {
	request := FindingsRequest(v)
	switch kind {
	case rules.BlockOverdueFindings:
		request = request.With("overdue", true)
	case rules.BlockRetest:
		request = request.With("state", rules.FindingReportedFixed)
	}
	return card.RequestButton("Show them", request)
}
