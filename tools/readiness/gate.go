package readiness

import (
	"errors"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// What a pipeline can require of a version.
const (
	RequireReady   = "ready"
	RequireSignOff = "sign_off"
)

// The causes for which a gate is closed.
const (
	CauseNotReady     = "not_ready"
	CauseNotSignedOff = "not_signed_off"
	// CauseRetired closes the gate of a retired or merged product, whatever was required.
	CauseRetired = "retired"
	// CauseMatching passes by itself, once the SBOMs have been matched with the advisories.
	CauseMatching = "matching"
)

// A GateQuery is what a pipeline asks before it goes on.
type GateQuery struct {
	Product string
	// Version is empty for the current one.
	Version string
	// Require is [RequireReady], [RequireSignOff], or empty to ask only for the report.
	Require string
}

// A Gate is the answer to a [GateQuery]. Like its report, it holds no restricted data.
type Gate struct {
	// Cause and Message say why the gate is closed. They are empty if it is open.
	Cause   string `json:"cause,omitempty"`
	Message string `json:"error,omitempty"`
	// Report is nil if the product has no such version.
	*Report
	// SignedOff means that the version is live, and still meets every requirement.
	SignedOff bool `json:"signed_off"`
}

// Request returns the call whose result [GateQuery.Decide] needs.
func (q GateQuery) Request() card.Request {
	var ref tools.ProductVersionRef
	ref.ProductID = q.Product
	ref.Version = q.Version
	return card.NewRequest("check_assessment_readiness", ref)
}

// Decide opens or closes the gate. A version that the product does not have closes it, and is not an error.
func (q GateQuery) Decide(call tools.Call) (Gate, error) {
	report, err := tools.Value[Report](call)
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok && q.Require != "" && isUnknownVersion(refusal) {
		return Gate{Cause: q.cause(), Message: refusal.Message}, nil
	}
	if err != nil {
		return Gate{}, err
	}

	gate := Gate{Report: &report, SignedOff: report.SignOff != nil && report.SignOff.Holds && !report.Ended}
	gate.Cause, gate.Message = q.whyClosed(report)
	return gate, nil
}

func isUnknownVersion(r *tools.Refusal) bool { return r.Code == tools.NotFound && r.Field == "version" }

func (q GateQuery) cause() string {
	if q.Require == RequireReady {
		return CauseNotReady
	}
	return CauseNotSignedOff
}

func (q GateQuery) whyClosed(r Report) (cause, message string) {
	switch {
	case r.MergedInto != "":
		return CauseRetired, r.ProductName + " has been merged into " + r.MergedInto + ", so its gate is closed."
	case r.Retired:
		return CauseRetired, r.ProductName + " is retired, so its gate is closed."
	case q.Require == "":
		return "", ""
	case q.Version != "" && !rules.SameVersion(q.Version, r.Version): // a word such as "previous"
		return q.cause(), r.ProductName + " has no version " + q.Version + "."
	case q.Require == RequireReady && r.Verdict == Ready:
		return "", ""
	case q.Require == RequireReady:
		return CauseNotReady, r.Title() + " is NOT READY."
	case r.SignOff == nil:
		return CauseNotSignedOff, r.Title() + " is not signed off."
	case r.Ended:
		return CauseNotSignedOff, r.Title() + " has ended, so it is no longer watched."
	case r.Matching:
		return CauseMatching, "An SBOM of " + r.Title() + " has yet to be matched with the advisories."
	case !r.SignOff.Holds:
		return CauseNotSignedOff, r.Title() + " was signed off, but is at risk now."
	default:
		return "", ""
	}
}

// GateCard draws the answer to a query that requires a sign-off.
func GateCard(g Gate) card.Card {
	if g.Cause == "" {
		return card.Card{Mark: card.Done, Title: g.Title() + " is signed off, and nothing blocks it"}
	}
	c := card.Card{Mark: card.Missing, Title: g.Message}
	if g.Report != nil && !g.Ended {
		c.Add("", card.Bullets(g.Blockers)...)
		c.Add("", card.NewLine(card.None, card.Plain(g.Next)))
	}
	return c
}
