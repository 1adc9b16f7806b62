package review

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
)

// An Examination shows a reviewer where to look in a submission. It is restricted, and it decides nothing.
type Examination struct {
	checklist.Report
	// Since is nil if no earlier revision was accepted.
	Since *Changes `json:"since_accepted,omitempty"`
}

// Changes say how a submission differs from the last accepted one of its type and scope.
type Changes struct {
	// EvidenceID and Version are those of the accepted one.
	EvidenceID string `json:"evidence_id"`
	Version    string `json:"version"`
	// At most one of these is set. None is if either revision is a link, is unread or has been erased.
	SameFile   bool                               `json:"same_file,omitempty"`
	Text       *checklist.Difference              `json:"text,omitempty"`
	Components *patch.Some[patch.ComponentChange] `json:"components,omitempty"`
	// Partly means that a part of either is unread, and so was not compared.
	Partly bool `json:"partly,omitempty"`
	// Lost names the checks that were found in the accepted one, and are not found now.
	Lost []string `json:"lost,omitempty"`
}

// CheckLink reports each check as not checked, since no link is ever opened.
func CheckLink(checks []rules.Check) checklist.Report {
	report := checklist.Run(document.Text{Coverage: document.Coverage{Gap: document.Unsupported}}, checks)
	report.Unread = "It is a link, and links are not opened."
	return report
}

// Examine runs the checks of item's type, and compares it with the last accepted revision.
func Examine(c *tools.Context, f rules.Facts, item rules.Evidence) (Examination, error) {
	c.Restrict()
	var (
		text document.Text
		last store.AcceptedRevision
	)
	loadLast := func() (err error) {
		last, err = c.LastAccepted(f, item)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return err
	}
	err := c.Together(store.Into(&text, func() (document.Text, error) { return textOf(c, item) }), loadLast)
	if err != nil {
		return Examination{}, err
	}
	out := Examination{Report: runChecks(c, item, text)}
	if last.EvidenceID == "" {
		return out, nil
	}

	out.Since = &Changes{EvidenceID: last.EvidenceID, Version: last.Version}
	switch {
	case item.Erased:
	case item.File.ID != "" && item.File.ID == last.FileID:
		out.Since.SameFile = true
	case item.Type == rules.SBOMType:
		err = out.Since.addComponents(c, last.FileID, item.File.ID)
	case !text.IsUnread() && item.Type != rules.VEXType:
		err = out.addDifference(c, item, text)
	}
	return out, err
}

// textOf loads nothing for an SBOM or a VEX file with no checks, whose text is of no use here.
func textOf(c *tools.Context, item rules.Evidence) (document.Text, error) {
	switch {
	case item.Erased:
		return document.Text{Coverage: document.Coverage{Gap: document.Erased}}, nil
	case item.IsWatched() && len(c.Policy.Checks(item.Type)) == 0:
		return document.Text{}, nil
	default:
		return c.EvidenceText(item.ID)
	}
}

func runChecks(c *tools.Context, item rules.Evidence, text document.Text) checklist.Report {
	checks := c.Policy.Checks(item.Type)
	if item.URL != "" {
		return CheckLink(checks)
	}
	return checklist.Run(text, checks)
}

func (e *Examination) addDifference(c *tools.Context, item rules.Evidence, text document.Text) error {
	before, err := c.EvidenceText(e.Since.EvidenceID)
	if err != nil || before.IsUnread() {
		return err
	}
	e.Since.Text = new(checklist.Compare(before, text))
	e.Since.Partly = before.Partly || text.Partly

	notFound := e.Summary().NotFound
	var missing []rules.Check
	for _, check := range c.Policy.Checks(item.Type) {
		if slices.Contains(notFound, check.Name) {
			missing = append(missing, check)
		}
	}
	e.Since.Lost = checklist.Run(before, missing).Summary().Found
	return nil
}

func (ch *Changes) addComponents(c *tools.Context, beforeID, afterID string) error {
	files, err := store.Gather(c.Tx, []string{beforeID, afterID}, c.SBOMFile)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	changed, err := patch.CompareInventories(c, files[0].Inventory, files[1].Inventory)
	if err != nil {
		return err
	}
	ch.Components = &changed
	return nil
}

// These keep a card of many submissions short and quick. Each one still has its button.
const (
	// maxExamined is how many submissions a card can show the passages of.
	maxExamined = 3
	// maxTextChecked is the bytes of text after which a list checks no more documents.
	maxTextChecked = 200 << 10
	// textsAtOnce is how many documents a list loads together, before it knows how long they are.
	textsAtOnce = 12
)

// A Pending is a submission that awaits review, with its assessment.
type Pending struct {
	*Submission
	Facts *rules.Facts
}

// PendingIn points to the submissions, which are f's.
func PendingIn(f *rules.Facts, submissions []Submission) []Pending {
	all := make([]Pending, len(submissions))
	for i := range submissions {
		all[i] = Pending{Submission: &submissions[i], Facts: f}
	}
	return all
}

// AddExaminations examines the first few submissions that can be read, and adds summaries to the others.
func AddExaminations(c *tools.Context, all []Pending) error {
	var (
		steps  []func() error
		others []Pending
	)
	for _, p := range all {
		if p.URL != "" || p.Type == rules.CredentialsType || len(steps) == maxExamined {
			others = append(others, p)
			continue
		}
		p.Examination = &Examination{}
		examine := func() (Examination, error) { return Examine(c, *p.Facts, p.Evidence) }
		steps = append(steps, store.Into(p.Examination, examine))
	}
	return c.Together(append(steps, func() error { return AddSummaries(c, others) })...)
}

// AddSummaries says which checks were found in the first of the submissions.
func AddSummaries(c *tools.Context, all []Pending) error {
	hasNoChecks := func(p Pending) bool { return len(c.Policy.Checks(p.Type)) == 0 }
	load := func(p Pending) (document.Text, error) { return textOf(c, p.Evidence) }
	checked := 0
	for batch := range slices.Chunk(slices.DeleteFunc(slices.Clone(all), hasNoChecks), textsAtOnce) {
		texts, err := store.Gather(c.Tx, batch, load)
		if err != nil {
			return err
		}
		for i, p := range batch {
			p.Checks = new(runChecks(c, p.Evidence, texts[i]).Summary())
			checked += len(texts[i].Body)
			if checked > maxTextChecked {
				return nil
			}
		}
	}
	return nil
}
