package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// RetractRequest is the arguments of retract_evidence.
type RetractRequest struct {
	edit.EvidenceRef
	ProductID string `json:"product_id,omitempty" jsonschema:"If given, the evidence must be this product's"`
}

// load loads the evidence, as [edit.EvidenceRef.Load] does.
func (in RetractRequest) load(c *tools.Context) (rules.Facts, *rules.Evidence, error) {
	f, item, err := in.Load(c)
	if err != nil || in.ProductID == "" {
		return f, item, err
	}
	named, err := c.Load(tools.Contribute, "product_id", in.ProductID)
	if err != nil {
		return rules.Facts{}, nil, err
	}
	if named.Product.ID != f.Product.ID {
		return rules.Facts{}, nil, tools.BadArgument("evidence_id", "%s is not %s's.", item.ID, named.Product.Name)
	}
	return f, item, nil
}

// Retraction is the result of retract_evidence.
type Retraction struct {
	EvidenceID string `json:"evidence_id"`
	edit.Change
	// ToErase says how to have the content erased, since the record keeps it.
	ToErase string `json:"to_erase"`
}

var retractEvidence = tools.Define(tools.Tool[RetractRequest, Retraction]{
	Name:        "retract_evidence",
	Description: "Take back evidence that the asker submitted by mistake, and that no reviewer has decided on.",
	Class:       tools.Write,
	Run:         retract,
	Card:        retractionCard,
	Forms:       []tools.Form{{Name: "retract", Build: retractForm}},
	Questions:   retractQuestions,
})

func retract(c *tools.Context, in RetractRequest) (Retraction, error) {
	f, item, err := in.load(c)
	if err != nil {
		return Retraction{}, err
	}
	if err := checkRetractable(c, f, *item); err != nil {
		return Retraction{}, err
	}
	e := edit.New(c, f)
	before := c.Policy.Evaluate(f, c.Now)
	wereBlocking := len(c.Policy.Blocking(f, c.Now))

	if err := saveReview(c, item, rules.ReviewRetracted, ""); err != nil {
		return Retraction{}, err
	}
	if err := e.ReloadScans(*item); err != nil {
		return Retraction{}, err
	}
	if len(c.Policy.Blocking(e.Facts, c.Now)) < wereBlocking {
		return Retraction{}, needsReviewer(e.Item(*item), "its blocking vulnerabilities")
	}
	if b, isLost := lostBlocker(before, c.Policy.Evaluate(e.Facts, c.Now)); isLost {
		return Retraction{}, needsReviewer(e.Item(*item), "the blocker “"+b.Text+"”")
	}

	if err := dropTask(e, *item); err != nil {
		return Retraction{}, err
	}
	if err := c.WithdrawDocument(item.ID); err != nil {
		return Retraction{}, err
	}
	if err := e.Record(retracted{Item: e.Item(*item)}, ""); err != nil {
		return Retraction{}, err
	}
	change, err := e.Finish()
	if err != nil {
		return Retraction{}, err
	}
	return Retraction{EvidenceID: item.ID, Change: change, ToErase: howToErase(item.ID)}, nil
}

func checkRetractable(c *tools.Context, f rules.Facts, item rules.Evidence) error {
	switch {
	case !item.Submitted.By.Is(c.Caller.Person):
		const format = "Only %s, who submitted %s, may take it back. A reviewer can reject it."
		return tools.Refuse(tools.Forbidden, format, item.Submitted.By.Label(), item.ID)
	case item.Review == rules.ReviewRetracted:
		return tools.Refuse(tools.Conflict, "%s has been taken back already. %s", item.ID, howToErase(item.ID))
	case item.Review != rules.ReviewPending:
		const format = "%s has been %s, so only a reviewer can change that. %s"
		return tools.Refuse(tools.Conflict, format, item.ID, item.Review, howToErase(item.ID))
	case !takesRetractions(f.Assessment, item):
		return tools.Refuse(tools.Conflict, "%s is closed. %s", f.Assessment.ID, howToErase(item.ID))
	default:
		return nil
	}
}

// takesRetractions reports whether a reviewer could still decide on evidence like item.
func takesRetractions(a *rules.Assessment, item rules.Evidence) bool {
	return a.Status.Open() || a.IsLive() && item.IsWatched()
}

// mayRetract reports whether to offer the caller the button.
func mayRetract(c *tools.Context, f rules.Facts, item rules.Evidence) bool {
	return !item.Erased && !f.Product.IsRetired() && checkRetractable(c, f, item) == nil
}

// lostBlocker finds a blocker that is gone. Evidence that is due only at sign-off is still owed, so it is not gone.
func lostBlocker(before, after rules.Verdict) (rules.Blocker, bool) {
	for _, b := range before.Blockers {
		stays := slices.ContainsFunc(after.Blockers, func(other rules.Blocker) bool { return other.About == b.About })
		isOwed := slices.ContainsFunc(after.Evidence, func(check rules.EvidenceCheck) bool {
			return check.Name == b.About && !check.State.Met()
		})
		if !stays && !isOwed {
			return b, true
		}
	}
	return rules.Blocker{}, false
}

func needsReviewer(item edit.Item, what string) error {
	const format = "Taking back %s would take away %s, which only a reviewer may do. " +
		"Ask one to reject it, or to retire its scope. %s"
	return tools.Refuse(tools.Conflict, format, item, what, howToErase(item.ID))
}

// dropTask removes the unsent notice of item's review. If item had replaced a file that now awaits review again,
// the notice names that one instead.
func dropTask(e *edit.Edit, item rules.Evidence) error {
	waiting := e.Assessment.Unreviewed()
	if i := slices.IndexFunc(waiting, item.IsFileLike); i >= 0 && item.Type == rules.SBOMType {
		return e.Context.MoveReviewNotices(item.ID, waiting[i].ID)
	}
	return e.Context.DropReviewNotices(item.ID)
}

func howToErase(evidenceID string) string {
	return "The record keeps its content. To have that erased, ask an admin to run " +
		"prodsec audit redact --evidence " + evidenceID + " --reason REASON. If it held a secret, change the secret."
}

type retracted struct {
	edit.Item
}

func (e retracted) Describe(t tools.Tense) store.Event {
	summary := t.Verb("took", "take") + " back " + e.Name(tools.Done) // a confirmation must say which one
	return store.Event{Action: "evidence_retracted", Kind: store.EventEvidence, Subject: e.Type, Summary: summary}
}

// BriefCard implements [tools.BriefResult].
func (r Retraction) BriefCard(l card.Layout) (card.Card, bool) { return retractionCard(l, r), true }

func retractionCard(l card.Layout, r Retraction) card.Card {
	c := edit.DoneCard(l, r.Change)
	c.Add("", card.PlainLine("It does not count, and no reviewer is asked to look at it."), card.WarningLine(r.ToErase))
	c.Actions = []card.Action{readinessButton(r.Report.ProductVersion)}
	return c
}

func retractButton(evidenceID string) card.Action {
	button := card.Button("Take it back", "retract_evidence", edit.EvidenceRef{EvidenceID: evidenceID})
	button.Confirm = "Take back " + evidenceID + "? It will not be reviewed."
	return button
}
