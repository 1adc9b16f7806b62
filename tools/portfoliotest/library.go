package portfoliotest

import (
	"fmt"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// addLibrary adopts the policy, and adds the controls and the guides. Their number does not depend on the portfolio's.
func (g *generator) addLibrary(c *tools.Context) error {
	c.Now = g.now.Add(-3 * year)
	if err := c.AdoptPolicy(g.Policy); err != nil {
		return err
	}
	for _, control := range append(config.SampleControls(), g.newControls(300)...) {
		if err := c.SaveControls(control); err != nil {
			return err
		}
	}
	for _, topic := range prose[1:25] {
		file, err := c.KeepFile(topic+"-guide.md", []byte(g.document("A guide to "+topic, 8)))
		if err != nil {
			return err
		}
		if _, err := c.AddGuide(file); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) newControls(n int) []rules.Control {
	statuses := []rules.ControlStatus{rules.Implemented, rules.Partial, rules.NotAssessed, rules.NotImplemented}
	controls := make([]rules.Control, n)
	for i := range controls {
		controls[i] = rules.Control{
			ID:          fmt.Sprintf("ORG-%d.%d", 1+i/15, 1+i%15),
			Framework:   "House rules",
			Title:       "Protect " + anyOf(g, prose) + " and " + anyOf(g, prose),
			Description: g.sentence() + " " + g.sentence(),
			Status:      commonOf(g, statuses),
			Owner:       commonOf(g, topics),
			Mappings:    []string{},
		}
	}
	return controls
}

// addAuditLog adds a year of calls, as many as there are products. The rest of the portfolio is not made of calls.
func (g *generator) addAuditLog(c *tools.Context) error {
	names := []string{
		"check_assessment_readiness", "get_product_info", "get_blockers", "submit_evidence", "review_evidence",
		"get_history", "update_service_status", "save_product",
	}
	for i := range g.Products {
		c.Now = g.now.Add(-year + year/time.Duration(g.Products)*time.Duration(i)).Truncate(time.Second)
		id := productID(g.IntN(g.Products))
		record := store.AuditRecord{
			Actor:     commonOf(g, g.people),
			Door:      commonOf(g, []string{"slack", "http", "cli", "mcp"}),
			Tool:      commonOf(g, names),
			Arguments: `{"product_id":"` + id + `"}`,
			ProductID: id,
			Outcome:   store.OutcomeOK,
			Policy:    g.Policy.Digest,
		}
		if g.chance(4) {
			record.Outcome = store.OutcomeRefused
		}
		if err := c.Audit(record); err != nil {
			return err
		}
	}
	return nil
}
