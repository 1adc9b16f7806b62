package evidence

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/scan"
)

// Decision is the arguments of review_evidence.
type Decision struct {
	edit.EvidenceRef
	Decision string `json:"decision" enum:"accept,reject,withdraw,retire" jsonschema:"withdraw rejects evidence that was accepted by mistake; retire drops the whole scope of an SBOM"`
	Reason   string `json:"reason,omitempty" max:"500" jsonschema:"Needed unless accepting; every member can read it"`
	tools.Seen
}

var reviewEvidence = tools.Define(tools.Tool[Decision, edit.Change]{
	Name:        "review_evidence",
	Description: "Accept or reject a piece of evidence, or retire the scope of an SBOM that is no longer shipped or was misnamed.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Prepare:     prepareReviewEvidence,
	Run:         runReviewEvidence,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms: []tools.Form{
		tools.ReasonForm("reject", "Reject evidence", "Reject", "Say what to fix. "+tools.SeenByAll),
		tools.ReasonForm("retire", "Retire the scope", "Retire", "For a part that is no longer shipped, or was misnamed. Its SBOMs and findings stop counting."),
	},
	Cues: reviewCues,
})

func prepareReviewEvidence(_ tools.Settings, in *Decision) error {
	if in.Reason = tools.OneLine(in.Reason); in.Decision != "accept" && in.Reason == "" {
		return tools.BadArgument("reason", "Give a reason, so that the team knows what to fix.")
	}
	return nil
}

func runReviewEvidence(c *tools.Context, in Decision) (edit.Change, error) {
	f, item, err := in.Load(c)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Approve(c, in.Seen, f, edit.Touching(bearingOn(item.Type)...))
	if err != nil {
		return edit.Change{}, err
	}
	switch {
	case item.Review == rules.ReviewRetired:
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s has already retired the scope of %s.", item.Reviewed.By.Label(), item.ID)
	case in.Decision == "retire":
		err = retireScope(e, *item, in.Reason)
	case in.Decision == "withdraw" && item.Review == rules.ReviewPending:
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s has not been accepted.", item.ID)
	case item.Review == rules.ReviewRejected, item.Review == rules.ReviewAccepted && in.Decision != "withdraw":
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s has already %s %s.", item.Reviewed.By.Label(), item.Review, e.Item(*item))
	case in.Decision == "accept":
		err = accept(e, item, in.Reason)
	default:
		err = reject(e, item, in.Reason)
	}
	if err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func reject(e *edit.Edit, item *rules.Evidence, reason string) error {
	if err := saveReview(e, item, rules.ReviewRejected, reason); err != nil {
		return err
	}
	return e.NotifyOwners()
}

func accept(e *edit.Edit, item *rules.Evidence, reason string) error {
	if item.Erased {
		return tools.Refuse(tools.Conflict, "An admin has erased %s, so it cannot be accepted. The team must send it again.", e.Item(*item))
	}
	if e.Context.Policy.Expired(*item, e.Context.Now) {
		return tools.Refuse(tools.Conflict, "%s has expired, so it can only be rejected.", e.Item(*item))
	}
	return saveReview(e, item, rules.ReviewAccepted, reason)
}

func saveReview(e *edit.Edit, item *rules.Evidence, outcome rules.Review, reason string) error {
	item.Review, item.Reviewed = outcome, e.Context.Act(reason)
	if err := e.Context.SaveReview(*item); err != nil {
		return err
	}
	err := e.Record(edit.EvidenceReviewed{Item: e.Item(*item), Outcome: outcome}, reason)
	if err == nil && outcome == rules.ReviewAccepted {
		err = adopt(e, *item)
	}
	if err != nil {
		return err
	}
	return e.ReloadScans(*item)
}

// adopt makes the statements of an accepted VEX file the reviewer's own decisions.
func adopt(e *edit.Edit, item rules.Evidence) error {
	if item.Type != rules.VEXType {
		return nil
	}
	findings, err := scan.Proposals(e.Context, e.Facts, item)
	for i := 0; i < len(findings) && err == nil; i++ {
		decision := *findings[i].Proposed
		decision.Decided = e.Context.Act(decision.Decided.Reason)
		err = e.Context.AddTriage(e.Product.ID, decision)
	}
	if err != nil {
		return err
	}
	return e.Record(vexAdopted{Item: e.Item(item), Findings: len(findings)}, "")
}

// bearingOn lists the subjects of the changes that bear on a review of this type of evidence.
func bearingOn(evidenceType string) []string {
	if evidenceType == rules.VEXType { // what it decides depends on the findings
		return []string{rules.VEXType, rules.SBOMType}
	}
	return []string{evidenceType}
}

// retireScope takes every SBOM of item's scope out of the verdict, with its findings.
func retireScope(e *edit.Edit, item rules.Evidence, reason string) error {
	if item.Type != rules.SBOMType {
		return tools.BadArgument("decision", "Only an SBOM has a scope to retire, and %s is not one.", item.ID)
	}
	for i := range e.Assessment.Evidence {
		other := &e.Assessment.Evidence[i]
		if other.Type != rules.SBOMType || other.Scope != item.Scope || other.Review == rules.ReviewRetired {
			continue
		}
		other.Review, other.Reviewed = rules.ReviewRetired, e.Context.Act(reason)
		if err := e.Context.SaveReview(*other); err != nil {
			return err
		}
	}
	if err := e.ReloadScans(item); err != nil {
		return err
	}
	if err := e.Record(scopeRetired{Item: e.Item(item)}, reason); err != nil {
		return err
	}
	return e.NotifyOwners()
}
