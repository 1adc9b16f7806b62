package inventory

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Pair is the two products of a merge.
type Pair struct {
	From string `json:"from" jsonschema:"The id or name of the product that goes"`
	Into string `json:"into" jsonschema:"The id or name of the product that stays"`
}

// A plan is what a merge gives the survivor. But for labels, that is only what can block it: never an accepted piece
// of evidence, a completed test, a waiver, a triage, a sign-off or an owner.
type plan struct {
	from, into rules.Facts
	// answers are all of the survivor's, after the merge.
	answers  rules.Answers
	findings []rules.TestFinding
	sboms    []rules.Evidence
	labels   rules.Labels
}

// planMerge refuses a merge that would hide something which it cannot give to the survivor.
// fromField is the argument that pair.From came in.
func planMerge(c *tools.Context, fromField string, pair Pair) (plan, error) {
	from, err := loadInService(c, fromField, pair.From)
	if err != nil {
		return plan{}, err
	}
	into, err := loadInService(c, "into", pair.Into)
	if err != nil {
		return plan{}, err
	}
	if from.Product.ID == into.Product.ID {
		return plan{}, tools.BadArgument("into", "That is the same product.")
	}
	if err := checkNoFailure(c, from.Product); err != nil {
		return plan{}, err
	}

	p := plan{from: from, into: into, labels: labelsToMerge(from.Product.Labels, into.Product.Labels)}
	p.answers, err = mergeAnswers(c, from, into)
	if err != nil {
		return plan{}, err
	}
	p.findings, err = c.FindingsToMerge(from.Product.ID, into.Product.ID)
	if err != nil {
		return plan{}, err
	}
	p.sboms, err = sbomsToMerge(c, from, into)
	if err != nil {
		return plan{}, err
	}
	return p, nil
}

func loadInService(c *tools.Context, field, ref string) (rules.Facts, error) {
	f, err := loadToDecide(c, field, ref)
	if err != nil {
		return rules.Facts{}, err
	}
	if err := c.RefuseRetired(f.Product); err != nil {
		return rules.Facts{}, err
	}
	return f, nil
}

// checkNoFailure refuses a product whose open assessment has a failed test. The survivor may have passed that
// test already, and the failure would then be lost.
func checkNoFailure(c *tools.Context, p rules.Product) error {
	versions, err := c.VersionsInUse(p.ID)
	if err != nil {
		return err
	}
	for _, f := range versions {
		for _, b := range c.Policy.Evaluate(f, c.Now).Blockers {
			if b.Kind != rules.BlockServiceFailed {
				continue
			}
			const format = "%s has failed %s in %s, and a merge would hide that. " +
				"Test it again, or cancel that assessment, and then merge."
			return tools.Refuse(tools.Conflict, format, p.Name, b.About, f.Assessment.ID)
		}
	}
	return nil
}

// labelsToMerge returns the labels of from whose names into lacks, as far as it has room. With them, the survivor's
// blockers reach the digests and reports that had the duplicate's.
func labelsToMerge(from, into rules.Labels) rules.Labels {
	lacking := slices.DeleteFunc(slices.Clone(from), func(l rules.Label) bool {
		_, has := into.Named(l.Name)
		return has
	})
	room := max(0, rules.MaxLabels-len(into))
	return lacking[:min(len(lacking), room)]
}

// labelsLeft returns the labels that the duplicate has, and that the survivor will not have.
func (p plan) labelsLeft() rules.Labels {
	merged := p.into.Product.Labels.With(p.labels...)
	return slices.DeleteFunc(slices.Clone(p.from.Product.Labels), func(l rules.Label) bool {
		return slices.ContainsFunc(merged, l.Is)
	})
}

// sbomsToMerge returns the SBOMs whose findings count for the product that goes, in its latest and live versions.
// It leaves out those whose components the survivor's current version lists already.
func sbomsToMerge(c *tools.Context, from, into rules.Facts) ([]rules.Evidence, error) {
	listed, err := inventoriesOf(c, into)
	if err != nil {
		return nil, err
	}
	shipments, err := c.Shipments(from.Product.ID)
	if err != nil {
		return nil, err
	}

	var sboms []rules.Evidence
	for _, shipment := range shipments {
		f, err := c.Assessment(shipment.AssessmentID)
		if err != nil {
			return nil, err
		}
		for _, item := range f.Assessment.Evidence {
			i := slices.IndexFunc(shipment.SBOMs, func(s store.ShippedSBOM) bool { return s.EvidenceID == item.ID })
			if i < 0 || item.Review == rules.ReviewRejected || listed[shipment.SBOMs[i].Inventory] {
				continue
			}
			listed[shipment.SBOMs[i].Inventory] = true
			sboms = append(sboms, item)
		}
	}
	return sboms, nil
}

// inventoriesOf returns the lists of components whose findings count for f's assessment.
func inventoriesOf(c *tools.Context, f rules.Facts) (map[int]bool, error) {
	shipments, err := c.Shipments(f.Product.ID)
	if err != nil {
		return nil, err
	}
	listed := map[int]bool{}
	for _, shipment := range shipments {
		a := f.Assessment
		if a == nil || a.ID != shipment.AssessmentID || a.Status == rules.StatusCancelled {
			continue
		}
		for _, s := range shipment.SBOMs {
			if s.Review != rules.ReviewRejected {
				listed[s.Inventory] = true
			}
		}
	}
	return listed, nil
}

// changedAnswers words each answer that the survivor takes over, as in "has_ai_ml: yes (was no)".
func (p plan) changedAnswers(policy *rules.Policy) []string {
	changed := []string{}
	for _, field := range policy.Fields() {
		old, answer := p.into.Version.Answers[field], p.answers[field]
		switch old {
		case answer:
		case "":
			changed = append(changed, field+": "+string(answer))
		default:
			changed = append(changed, field+": "+string(answer)+" (was "+string(old)+")")
		}
	}
	return changed
}
