package portfoliotest

import (
	"prodsec/rules"
	"prodsec/tools/edit"
)

func (s *story) submitEvidence() error {
	for _, required := range s.scope().Evidence {
		if s.goal == gathering && s.chance(30) {
			continue
		}
		item := rules.Evidence{Type: required.Name, Submitted: s.act(s.owner), Review: rules.ReviewPending}
		item.DatedAt = item.Submitted.At
		if err := s.addContent(&item); err != nil {
			return err
		}
		if err := s.c.AddEvidence(s.Assessment.ID, &item); err != nil {
			return err
		}
		s.Assessment.Evidence = append(s.Assessment.Evidence, item)
		if err := s.RecordAct(item.Submitted, edit.EvidenceSubmitted{Item: s.Item(item), How: edit.Fresh}); err != nil {
			return err
		}
	}
	return nil
}

// addContent makes the evidence a link, a text or a file.
func (s *story) addContent(item *rules.Evidence) (err error) {
	title := s.Policy.Title(item.Type) + " of " + s.Product.Name
	switch {
	case item.Type == rules.SBOMType && s.chance(30):
		return s.addSBOM(item)
	case item.Type == "threat_model" && s.chance(10):
		item.File, err = s.c.KeepFile("threat-model.md", []byte(s.document(title, 2+s.skewed(12))))
	case item.Type == "architecture_diagram" && s.chance(4):
		item.Text = s.document(title, 1)
	default:
		item.URL = "https://wiki.example.com/" + slug(s.Product.Name) + "/" + item.Type
	}
	return err
}

func (s *story) reviewEvidence() error {
	outcomes := []rules.Review{rules.ReviewAccepted, rules.ReviewPending, rules.ReviewRejected}
	for i := range s.Assessment.Evidence {
		item := &s.Assessment.Evidence[i]
		item.Review = rules.ReviewAccepted
		if s.goal == gathering {
			item.Review = commonOf(s.generator, outcomes)
		}
		if item.Review == rules.ReviewPending {
			continue
		}
		item.Reviewed = s.act(s.reviewer)
		if item.Review == rules.ReviewRejected {
			item.Reviewed.Reason = anyOf(s.generator, reasons)
		}
		if err := s.c.SaveReview(*item); err != nil {
			return err
		}
		event := edit.EvidenceReviewed{Item: s.Item(*item), Outcome: item.Review}
		if err := s.RecordAct(item.Reviewed, event); err != nil {
			return err
		}
	}
	_, err := s.MarkReady(s.Policy.Evaluate(s.Facts, s.c.Now))
	return err
}
