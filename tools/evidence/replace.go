package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// isReplaceable is false for the types whose content counts before any review. An SBOM replaces by its scope.
func isReplaceable(evidenceType string) bool {
	return evidenceType != rules.SBOMType && evidenceType != rules.VEXType
}

// loadReplaced loads evidence that a better revision could replace.
func loadReplaced(c *tools.Context, id string) (rules.Facts, rules.Evidence, error) {
	f, item, err := edit.EvidenceRef{EvidenceID: id}.Load(c)
	if err != nil {
		return rules.Facts{}, rules.Evidence{}, err
	}
	switch {
	case !isReplaceable(item.Type):
		err = tools.BadArgument("replaces", "An SBOM or a VEX file is not replaced by its id. Just send the new one.")
	case item.Review != rules.ReviewPending || !f.Assessment.Status.Open():
		err = tools.Refuse(tools.Conflict, "%s no longer awaits review. Submit the revision as new evidence.", item.ID)
	}
	return f, *item, err
}

// findReplaced returns the evidence that a request replaces. That is the zero value if it names none.
func findReplaced(e *edit.Edit, in Request) (rules.Evidence, error) {
	if in.Replaces == "" {
		return rules.Evidence{}, nil
	}
	f, older, err := loadReplaced(e.Context, in.Replaces)
	if err != nil {
		return rules.Evidence{}, err
	}
	if !older.Submitted.By.Is(e.Context.Caller.Person) {
		const format = "Only %s, who submitted %s, may replace it. Submit the revision as new evidence."
		return rules.Evidence{}, tools.Refuse(tools.Forbidden, format, older.Submitted.By.Label(), older.ID)
	}
	if e.Assessment == nil || f.Assessment.ID != e.Assessment.ID || older.Type != in.Type {
		const format = "%s is of another product, version or type, so this cannot replace it."
		return rules.Evidence{}, tools.BadArgument("replaces", format, older.ID)
	}
	return older, nil
}

// takeBackReplaced takes back the evidence that newID replaces, unless that is the same, or has been pruned.
func takeBackReplaced(e *edit.Edit, olderID, newID string) error {
	if olderID == "" || olderID == newID {
		return nil
	}
	i := slices.IndexFunc(e.Assessment.Evidence, func(item rules.Evidence) bool { return item.ID == olderID })
	if i < 0 {
		return nil
	}
	older := &e.Assessment.Evidence[i]
	if err := saveReview(e.Context, older, rules.ReviewRetracted, newID+" replaces it"); err != nil {
		return err
	}
	if err := dropTask(e, *older); err != nil {
		return err
	}
	if err := e.Context.WithdrawDocument(older.ID); err != nil {
		return err
	}
	return e.Record(retracted{Item: e.Item(*older)}, "")
}

func replaceButton(v tools.ProductVersion, evidenceID string) card.Action {
	return card.FormButton("Send a better revision", "revision", v.AssessmentID).WithForm("revision", evidenceID)
}

// revisionForm asks for the content that is to replace the evidence in its topic.
func revisionForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, older, err := loadReplaced(c, in.Topic)
	if err != nil {
		return card.Form{}, err
	}
	note := "\nIt replaces " + older.ID + ", which is then not reviewed."
	fields := slices.Clone(contentFields)
	if older.Type == rules.CredentialsType {
		fields = []card.Field{vaultField}
	}
	return card.Form{
		Title:     "Send a better revision",
		Submit:    "Replace",
		Intro:     append(tools.FormIntro(f, c.Policy.Title(older.Type)), card.Plain(note)),
		Arguments: card.Args{"product_id": f.Assessment.ID, "evidence_type": older.Type, "replaces": older.ID},
		Fields:    fields,
	}, nil
}
