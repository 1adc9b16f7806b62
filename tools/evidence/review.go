package evidence

import (
	"fmt"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/scan"
)

// Decision is the arguments of review_evidence.
type Decision struct {
	edit.EvidenceRef
	Decision string `json:"decision" enum:"accept,reject,withdraw,retire,retire_new" jsonschema:"withdraw rejects evidence that was accepted by mistake; retire drops the whole scope of an SBOM, and retire_new each scope that the pipeline began and that still waits"`
	Reason   string `json:"reason,omitempty" max:"500" jsonschema:"Needed unless accepting; every member can read it"`
	tools.Seen
}

var reviewEvidence = tools.Define(tools.Tool[Decision, edit.Change]{
	Name: "review_evidence",
	Description: "Accept or reject a piece of evidence, or retire the scope of an SBOM that is no longer shipped or " +
		"was misnamed.",
	Class:    tools.Approve,
	Audience: tools.Members,
	Prepare:  checkReason,
	Run:      decide,
	Card:     edit.Card,
	Then:     edit.ShowAssessment,
	Forms: []tools.Form{
		tools.ReasonForm("reject", "Reject evidence", "Reject", "Say what to fix. "+tools.SeenByAll),
		tools.ReasonForm("retire", "Retire the scope", "Retire", retireHint),
	},
	Questions: approvalQuestions,
})

const retireHint = "For a part that is no longer shipped, or was misnamed. Its SBOMs and findings stop counting."

func checkReason(_ tools.Settings, in *Decision) error {
	in.Reason = tools.OneLine(in.Reason)
	if in.Decision != "accept" && in.Reason == "" {
		return tools.BadArgument("reason", "Give a reason, so that the team knows what to fix.")
	}
	return nil
}

func decide(c *tools.Context, in Decision) (edit.Change, error) {
	f, item, err := in.Load(c)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.ApproveEvidence(c, in.Seen, f, *item, edit.EventsAbout(relatedTypes(item.Type)...))
	if err != nil {
		return edit.Change{}, err
	}
	if err := checkDecidable(e, *item, in.Decision); err != nil {
		return edit.Change{}, err
	}
	if err := apply(e, item, in); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// relatedTypes lists the evidence types whose changes make a review of this type out of date.
func relatedTypes(evidenceType string) []string {
	if evidenceType == rules.VEXType { // what it decides depends on the SBOMs' findings
		return []string{rules.VEXType, rules.SBOMType}
	}
	return []string{evidenceType}
}

// checkDecidable refuses a decision that does not fit the evidence's review so far.
func checkDecidable(e *edit.Edit, item rules.Evidence, decision string) error {
	reviewer := item.Reviewed.By.Label()
	switch {
	case item.Review == rules.ReviewRetired:
		return tools.Refuse(tools.Conflict, "%s has already retired the scope of %s.", reviewer, item.ID)
	case item.Review == rules.ReviewRetracted && item.Reviewed.Reason != "":
		const format = "%s has taken back %s: %s. Open the product's review again to see that one."
		return tools.Refuse(tools.Conflict, format, reviewer, e.Item(item), item.Reviewed.Reason)
	case item.Review == rules.ReviewRetracted:
		return tools.Refuse(tools.Conflict, "%s has taken back %s.", reviewer, e.Item(item))
	case decision == "retire", decision == "retire_new", item.Trusted: // nobody has looked at a trusted upload yet
		return nil
	case item.Review == rules.ReviewPending && decision == "withdraw":
		return tools.Refuse(tools.Conflict, "%s has not been accepted.", item.ID)
	case item.Review == rules.ReviewRejected, item.Review == rules.ReviewAccepted && decision != "withdraw":
		return tools.Refuse(tools.Conflict, "%s has already %s %s.", reviewer, item.Review, e.Item(item))
	default:
		return nil
	}
}

func apply(e *edit.Edit, item *rules.Evidence, in Decision) error {
	switch in.Decision {
	case "accept":
		return accept(e, item, in.Reason)
	case "retire":
		return retireScope(e, *item, in.Reason)
	case "retire_new":
		return retireNewScopes(e, *item, in.Reason)
	default:
		return reject(e, item, in.Reason)
	}
}

func accept(e *edit.Edit, item *rules.Evidence, reason string) error {
	if item.Erased {
		const format = "An admin has erased %s, so it cannot be accepted. The team must send it again."
		return tools.Refuse(tools.Conflict, format, e.Item(*item))
	}
	if e.Context.Policy.Expired(*item, e.Context.Now) {
		return tools.Refuse(tools.Conflict, "%s has expired, so it can only be rejected.", e.Item(*item))
	}

	if err := recordReview(e, item, rules.ReviewAccepted, reason); err != nil {
		return err
	}
	if item.Type == rules.VEXType {
		if err := adoptVEX(e, *item); err != nil {
			return err
		}
	}
	return e.ReloadScans(*item)
}

func reject(e *edit.Edit, item *rules.Evidence, reason string) error {
	if err := recordReview(e, item, rules.ReviewRejected, reason); err != nil {
		return err
	}
	if err := e.ReloadScans(*item); err != nil {
		return err
	}
	return e.NotifyOwners()
}

// retireScope takes every SBOM of item's scope out of the verdict, with its findings.
func retireScope(e *edit.Edit, item rules.Evidence, reason string) error {
	if item.Type != rules.SBOMType {
		return tools.BadArgument("decision", "Only an SBOM has a scope to retire, and %s is not one.", item.ID)
	}
	if err := retireSBOMs(e, item, map[string]bool{item.Scope: true}, reason); err != nil {
		return err
	}
	if err := e.Record(scopeRetired{Item: e.Item(item)}, reason); err != nil {
		return err
	}
	return e.NotifyOwners()
}

// retireSBOMs retires every SBOM of the scopes. item is the SBOM that the decision names.
func retireSBOMs(e *edit.Edit, item rules.Evidence, scopes map[string]bool, reason string) error {
	for i := range e.Assessment.Evidence {
		other := &e.Assessment.Evidence[i]
		if other.Type != rules.SBOMType || !scopes[other.Scope] || other.Review.IsSetAside() {
			continue
		}
		if err := saveReview(e.Context, other, rules.ReviewRetired, reason); err != nil {
			return err
		}
	}
	return e.ReloadScans(item)
}

// recordReview saves a review, and adds it to the history.
func recordReview(e *edit.Edit, item *rules.Evidence, outcome rules.Review, reason string) error {
	if err := saveReview(e.Context, item, outcome, reason); err != nil {
		return err
	}
	return e.Record(edit.EvidenceReviewed{Item: e.Item(*item), Outcome: outcome}, reason)
}

func saveReview(c *tools.Context, item *rules.Evidence, outcome rules.Review, reason string) error {
	item.Review = outcome
	item.Reviewed = c.Act(reason)
	item.Trusted = false
	item.Unnamed = false
	return c.SaveReview(*item)
}

// adoptVEX stores the statements of an accepted VEX file as the reviewer's own decisions.
func adoptVEX(e *edit.Edit, item rules.Evidence) error {
	findings, err := scan.Proposals(e.Context, e.Facts, item)
	if err != nil {
		return err
	}
	for _, finding := range findings {
		decision := *finding.Proposed
		decision.Decided = e.Context.Act(decision.Decided.Reason)
		if err := e.Context.AddTriage(e.Product.ID, decision); err != nil {
			return err
		}
	}
	return e.Record(vexAdopted{Item: e.Item(item), Findings: len(findings)}, "")
}

type vexAdopted struct {
	edit.Item
	Findings int `json:"findings"`
}

func (e vexAdopted) Describe(t tools.Tense) store.Event {
	summary := fmt.Sprintf("decided %d of the findings by %s", e.Findings, e.Name(t))
	return store.Event{Action: "vex_adopted", Kind: store.EventFinding, Subject: rules.VEXType, Summary: summary}
}

type scopeRetired struct {
	edit.Item
}

func (e scopeRetired) Describe(t tools.Tense) store.Event {
	summary := "retired the scope of " + e.Name(t)
	return store.Event{Action: "scope_retired", Kind: store.EventEvidence, Subject: rules.SBOMType, Summary: summary}
}
