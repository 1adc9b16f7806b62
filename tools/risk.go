package tools

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
)

// RiskHasChanged reports whether a live version has come to be at risk, or has recovered, since that was last noted.
func RiskHasChanged(f rules.Facts, v rules.Verdict) bool {
	if !f.Assessment.IsLive() || f.Product.IsRetired() {
		return false
	}
	isAtRisk := rules.StageOf(f, v) == rules.StageAtRisk
	wasAtRisk := !f.Assessment.RiskToldAt.IsZero()
	return isAtRisk != wasAtRisk
}

// NoteRisk tells the owners if f's version is live and has come to be at risk, and reports whether it did.
// They are not told again until the version has recovered and fallen once more.
func (c *Context) NoteRisk(f *rules.Facts) (told bool, err error) {
	verdict := c.Policy.Evaluate(*f, c.Now)
	if !RiskHasChanged(*f, verdict) {
		return false, nil
	}

	event := riskChanged{Title: ProductVersionOf(*f).Title(), Reasons: verdict.Outstanding()}
	if err := c.RecordEvent(f, rules.Act{By: System("").Person, At: c.Now}, event); err != nil {
		return false, err
	}
	if len(event.Reasons) == 0 {
		return false, c.SetRiskTold(f.Assessment.ID, time.Time{})
	}
	if err := c.SetRiskTold(f.Assessment.ID, c.Now); err != nil {
		return false, err
	}
	if err := c.NotifyOwners(f.Product); err != nil {
		return false, err
	}
	return true, nil
}

// NoteRisks is [Context.NoteRisk] for each live version of a product. The gate calls it after every write to one.
func (c *Context) NoteRisks(productID string) error {
	live, err := c.LiveVersions(productID)
	if err != nil {
		return err
	}
	revision := 0
	for _, f := range live {
		f.Product.Revision = max(f.Product.Revision, revision) // the last version may have added to the history
		if _, err := c.NoteRisk(&f); err != nil {
			return err
		}
		revision = f.Product.Revision
	}
	return nil
}

// riskChanged has no reasons if the version has recovered.
type riskChanged struct {
	Title   string   `json:"title"`
	Reasons []string `json:"reasons"`
}

func (e riskChanged) Describe(Tense) store.Event {
	if len(e.Reasons) == 0 {
		summary := "found that " + e.Title + " is no longer at risk"
		return store.Event{Action: "risk_cleared", Kind: store.EventAssessment, Summary: summary}
	}
	summary := "found that the sign-off of " + e.Title + " is at risk: " + strings.Join(e.Reasons, "; ")
	return store.Event{Action: "risk_found", Kind: store.EventAssessment, Summary: summary}
}
