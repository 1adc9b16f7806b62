package readiness

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Card draws the product's card. It leads with what is missing and which testing is needed,
// or with the rules if the report has them.
func Card(l card.Layout, r Report) card.Card {
	if r.Why != nil {
		return whyCard(l, r)
	}
	var part card.Card
	AddBlockers(&part, r.Standing, r.BlockerDetails)
	AddServices(&part, l, r.RequiredServices, r.Progress, len(r.Unanswered) > 0)
	AddDueAtSignOff(&part, l, r)
	part.Add("Recommended, not required", card.Lines(r.Advisory, drawAdvice)...)
	part.Actions = TeamActions(r)
	return ProductCard(l, r.Standing, LeadReadiness, part)
}

// AddDueAtSignOff adds the section of evidence that the sign-off will need, and that is not a blocker yet.
func AddDueAtSignOff(c *card.Card, l card.Layout, r Report) {
	var lines []card.Line
	for _, e := range r.Evidence {
		if e.AtSignOff && !e.State.Met() && !r.HasBlocker(e.Type) {
			lines = append(lines, DrawEvidence(l, e))
		}
	}
	c.Add("Due at sign-off", lines...)
}

func drawAdvice(a AdviceLine) card.Line {
	line := card.NewLine(card.Idle, card.Plain(a.Title))
	line.Note = "Why: " + a.Reason
	if a.Followed {
		line.Mark = card.Done
	}
	return line
}

// TeamActions returns the buttons for what the product's team can do next. They are the same for everyone,
// because a card can be shared. Each click is authorised for the person who clicks.
func TeamActions(r Report) []card.Action {
	if r.Status == rules.StatusComplete && !r.Superseded {
		return actionsAfterSignOff(r)
	}
	if r.PatchDue {
		return actionsBeforePatch(r)
	}
	if !TakesChanges(r.ProductVersion) {
		return nil
	}

	var actions []card.Action
	if len(r.Unanswered) > 0 {
		actions = append(actions, answerButton(r))
	}
	if r.Carriable > 0 {
		actions = append(actions, carryButton(r).AsPrimary())
	}
	if r.MayBePatch {
		actions = append(actions, PatchButton("Patch release", r.ProductVersion))
	}
	if len(r.MissingEvidence) == 0 {
		actions = append(actions, SubmitButton(r.ProductVersion))
	}
	if len(r.Blockers) > 0 || len(r.Waivers) > 0 || hasTestingLeft(r.Progress) {
		actions = append(actions, tools.FormButton("Request a waiver", "waiver", r.ProductVersion))
	}
	return append(actions, requestButtons(r)...)
}

func actionsBeforePatch(r Report) []card.Action {
	actions := []card.Action{PatchButton("Patch release", r.ProductVersion).AsPrimary()}
	if r.Carriable > 0 {
		actions = append(actions, carryButton(r))
	}
	return append(actions, SubmitButton(r.ProductVersion))
}

func carryButton(r Report) card.Action {
	return card.Button("Offer the last version's evidence", "carry_evidence", tools.ProductRef{ProductID: r.ProductID})
}

func actionsAfterSignOff(r Report) []card.Action {
	var actions []card.Action
	if len(r.Unanswered) > 0 { // a later policy has added a question
		actions = append(actions, answerButton(r))
	}
	actions = append(actions,
		tools.FormButton("Start the next version", "version", r.ProductVersion),
		tools.FormButton("Patch release", "patch", r.ProductVersion))
	if !r.Ended && r.Coverage != nil {
		actions = append(actions, NewSBOMButton(r.ProductVersion))
	}
	return actions
}

// PatchButton returns the button that shows v as a patch release.
func PatchButton(label string, v tools.ProductVersion) card.Action {
	return card.Button(label, "get_patch_release", card.Args{"product_id": v.ProductID, "version": v.Version})
}

// NewSBOMButton returns the button that opens the form for a new SBOM of a live version.
func NewSBOMButton(v tools.ProductVersion) card.Action {
	button := card.FormButton("Send a new SBOM", "evidence", v.AssessmentID)
	button.Intent.Topic = rules.SBOMType
	return button
}

func answerButton(r Report) card.Action {
	return tools.FormButton("Answer the questions", "answers", r.ProductVersion).AsPrimary()
}

// SubmitButton returns the button that opens the form for any evidence.
func SubmitButton(v tools.ProductVersion) card.Action {
	return tools.FormButton("Submit evidence", "evidence", v)
}
