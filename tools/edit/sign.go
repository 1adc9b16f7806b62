package edit

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/clue"
	"prodsec/tools/scan"
)

// Sign closes the assessment with a sign-off. If something is outstanding, it refuses and lists that.
func (e *Edit) Sign(act rules.Act, selfApproved bool) error {
	c := e.Context
	if err := clue.Refresh(c, e.Assessment); err != nil { // the signals may have changed a moment ago
		return err
	}
	verdict := c.Policy.Evaluate(e.Facts, act.At)
	if outstanding := verdict.Outstanding(); len(outstanding) > 0 {
		title := tools.ProductVersionOf(e.Facts).Title()
		return tools.Refuse(tools.Conflict, "%s cannot be signed off while these stand:", title).With(outstanding...)
	}
	report, err := scan.Of(c, e.Facts)
	if err != nil {
		return err
	}
	if report.Stale {
		const message = "Its SBOM has yet to be matched with the latest advisories. " +
			"Try again in a minute, or run prodsec advisories sync."
		return tools.Refuse(tools.Conflict, message)
	}
	if err := e.checkDocumentsRead(); err != nil {
		return err
	}

	if err := e.keepSkippedScopes(); err != nil {
		return err
	}

	event := signedOff{AssessmentID: e.Assessment.ID}
	if verdict.Coverage != nil {
		event.CoverageGap = verdict.Coverage.Gap()
	}
	if err := e.RecordAct(act, event); err != nil {
		return err
	}

	signOff := &rules.SignOff{
		Signed:       act,
		SelfApproved: selfApproved,
		Policy:       c.Policy.Digest,
		Revision:     e.Product.Revision,
	}
	if err := c.AddSignOff(signOff, e.Facts, verdict, c.Policy, report); err != nil {
		return err
	}
	e.Assessment.Status = rules.StatusComplete
	e.Assessment.SignOff = signOff
	if err := c.UpdateAssessment(e.Assessment); err != nil {
		return err
	}
	if err := e.DropQuestions(); err != nil {
		return err
	}
	if err := e.closeReviewRequest(); err != nil {
		return err
	}
	return e.endEarlierVersions()
}

// checkDocumentsRead refuses while an accepted document, which could contradict an answer, is about to be read.
func (e *Edit) checkDocumentsRead() error {
	waiting, err := e.Context.EvidenceAboutToBeRead(e.Assessment.ID)
	if err != nil {
		return err
	}
	for _, item := range e.Assessment.StandingEvidence() {
		if slices.Contains(waiting, item.ID) {
			const message = "%s has yet to be read, and could contradict an answer. " +
				"Try again in ten minutes, or run prodsec documents read."
			return tools.Refuse(tools.Conflict, message, item.ID)
		}
	}
	return nil
}
