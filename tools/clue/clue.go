// Package clue reads stored evidence for the policy's signals, and shows what it found.
//
// Clues are stored with their evidence, so the evaluator gets them with no further query. They are read again when the
// signals or the evidence's text change.
package clue

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/rules/signal"
	"prodsec/store"
	"prodsec/tools"
)

// ReadWith names the signals in force, and the way that this release looks for them.
func ReadWith(p *rules.Policy) string { return signal.Format + ":" + p.SignalsDigest() }

// Refresh reads the assessment's evidence that is unread, stores its clues, and puts them in a.
func Refresh(c *tools.Context, a *rules.Assessment) error {
	readWith := ReadWith(c.Policy)
	unread, err := c.UnreadEvidence(a.ID, readWith)
	if err != nil {
		return err
	}
	for _, item := range a.Evidence {
		if !slices.Contains(unread, item.ID) {
			continue
		}
		clues, err := read(c, item)
		if err != nil {
			return err
		}
		if err := c.SaveClues(item.ID, readWith, clues); err != nil {
			return err
		}

		for i := range clues {
			clues[i].EvidenceID = item.ID
		}
		isOld := func(old rules.Clue) bool { return old.EvidenceID == item.ID }
		a.Clues = append(slices.DeleteFunc(slices.Clone(a.Clues), isOld), clues...)
	}
	return nil
}

func read(c *tools.Context, item rules.Evidence) ([]rules.Clue, error) {
	if item.Type != rules.SBOMType {
		text, err := c.EvidenceText(item.ID)
		if err != nil {
			return nil, err
		}
		return signal.InDocument(c.Policy, text), nil
	}

	listed, err := c.StoredSBOM(item.File.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	clues := signal.InSBOM(c.Policy, listed)
	if len(clues) == 0 {
		return nil, nil
	}
	err = c.EachFilePart(item.File.ID, func(part []byte) { signal.Respell(clues, part) })
	return clues, err
}
