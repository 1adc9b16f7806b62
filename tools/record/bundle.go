package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// maxBundleSize is the most that Slack takes, and about what can be held in memory.
const maxBundleSize = 1 << 30

// A bundle collects the record and the files of one assessment.
type bundle struct {
	call   *tools.Context
	facts  rules.Facts
	record Record
	files  archive
}

func newBundle(c *tools.Context, f rules.Facts) (*bundle, error) {
	head, err := c.Head()
	if err != nil {
		return nil, err
	}
	record := Record{
		AssessmentID: f.Assessment.ID,
		Status:       f.Assessment.Status,
		ExportedAt:   c.Now,
		ExportedBy:   c.Caller.Person,
		AuditHead:    head.String(),
		SignOffs:     []Signed{},
		Since:        []store.Event{},
		Erased:       []string{},
	}
	return &bundle{call: c, facts: f, record: record, files: archive{}}, nil
}

// addLastSignOff adds the sign-off of an earlier version.
func (b *bundle) addLastSignOff(id string) error {
	seals, err := b.call.Seals()
	if err != nil {
		return err
	}
	signed, err := b.addSignOff(id, seals)
	if err != nil {
		return err
	}
	b.record.LastSignedOff = &signed
	return nil
}

// addSignOffs adds the assessment's own sign-offs, revoked or not.
func (b *bundle) addSignOffs() error {
	ids, err := b.call.SignOffIDs(b.facts.Assessment.ID)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return nil
	}
	seals, err := b.call.Seals()
	if err != nil {
		return err
	}

	for _, id := range slices.Backward(ids) {
		signed, err := b.addSignOff(id, seals)
		if err != nil {
			return err
		}
		b.record.SignOffs = append(b.record.SignOffs, signed)
	}
	return nil
}

// addSignOff adds the files of one sign-off, and returns its part of the record.
func (b *bundle) addSignOff(id string, seals map[store.Seal]string) (Signed, error) {
	frozen, err := b.call.FrozenSignOff(id)
	if err != nil {
		return Signed{}, err
	}
	policies := policyCache{}
	s, err := decodeSignOff(frozen, policies)
	if err != nil {
		const format = "%s cannot be exported, since %v. An admin can run prodsec audit verify."
		return Signed{}, tools.Refuse(tools.Conflict, format, id, err)
	}

	signed := Signed{Dossier: s.dossier(&frozen.SignOff, frozen.Signed.At), Revoked: frozen.Revoked}
	if err := replay(frozen, policies); err != nil {
		signed.Fault = "It does not replay: " + err.Error() + "."
	} else if !frozen.IsAsSealed(seals) {
		signed.Fault = "It is not as the audit log sealed it."
	}

	b.files.addPolicy(frozen.Policy, s.policy)
	if err := b.files.addJSON("sign-offs/"+id+".json", signed.Dossier); err != nil {
		return Signed{}, err
	}
	return signed, nil
}

// addPresent adds what has happened since the sign-off. With none in force, it adds the assessment as it is now.
func (b *bundle) addPresent() error {
	c := b.call
	if signOff := b.facts.Assessment.SignOff; signOff != nil {
		events, err := b.historyAfter(signOff.Revision)
		if err != nil {
			return err
		}
		b.record.Since = events
		return nil
	}

	events, err := b.historyAfter(0)
	if err != nil {
		return err
	}
	findings, err := scan.Of(c, b.facts)
	if err != nil {
		return err
	}
	b.facts.TestRecord, err = c.TestRecord(b.facts)
	if err != nil {
		return err
	}
	present := snapshot{
		policy:   c.Policy,
		facts:    b.facts,
		verdict:  c.Policy.Evaluate(b.facts, c.Now),
		scan:     &findings,
		timeline: events,
	}
	b.record.Current = new(present.dossier(nil, c.Now))
	b.files.addPolicy(c.Policy.Digest, c.Policy)
	return nil
}

// historyAfter returns the product's events after a revision, oldest first.
func (b *bundle) historyAfter(revision int) ([]store.Event, error) {
	product := b.facts.Product
	events, err := b.call.History(product.ID, revision, product.Revision)
	if err != nil {
		return nil, err
	}
	slices.Reverse(events)
	return events, nil
}

// addComments adds the conversations in full. It must come after the sign-offs.
func (b *bundle) addComments() error {
	comments, err := b.call.Comments(b.facts.Product.ID)
	if err != nil {
		return err
	}
	wanted := []string{"", b.facts.Assessment.ID}
	if last := b.record.LastSignedOff; last != nil {
		wanted = append(wanted, last.Dossier.AssessmentID)
	}
	isOther := func(c store.Comment) bool { return !slices.Contains(wanted, c.AssessmentID) }
	b.record.Comments = slices.DeleteFunc(comments, isOther)
	return nil
}

// addEvidence adds the files of the evidence. It must come after the sign-offs.
func (b *bundle) addEvidence() error {
	size := 0
	for _, e := range b.evidence() {
		if e.File.ID == "" {
			continue
		}
		size += e.File.Size
		if size > maxBundleSize {
			const message = "Its files come to over 1 GB. Get them one by one, with prodsec evidence get."
			return tools.Refuse(tools.Conflict, message)
		}

		content, err := b.call.FileContent(e.File.ID)
		if errors.Is(err, store.ErrErased) {
			b.record.Erased = append(b.record.Erased, e.ID)
			continue
		}
		if err != nil {
			return err
		}
		b.files[evidencePath(e)] = content
	}
	return nil
}

// evidence lists each submission once. Where a sign-off has frozen one, that copy replaces the one stored now.
func (b *bundle) evidence() []rules.Evidence {
	signOffs := slices.Clone(b.record.SignOffs)
	if last := b.record.LastSignedOff; last != nil {
		signOffs = append(signOffs, *last)
	}

	all := slices.Clone(b.facts.Assessment.Evidence)
	for _, signed := range signOffs {
		for _, frozen := range signed.Dossier.Evidence {
			all = slices.DeleteFunc(all, func(e rules.Evidence) bool { return e.ID == frozen.ID })
			all = append(all, frozen.Evidence)
		}
	}
	return all
}

// addReport adds the record, as a page and as JSON. It must come last.
func (b *bundle) addReport() error {
	var page bytes.Buffer
	if err := reportTemplate().Execute(&page, b.record); err != nil {
		return fmt.Errorf("write report: %w", err)
	}
	b.files["report.html"] = page.Bytes()
	return b.files.addJSON("record.json", b.record)
}
