package store

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
	"prodsec/rules/redact"
)

// ErasedEvidence lists the ids of all the evidence that a redaction has made useless, oldest first.
func (tx *Tx) ErasedEvidence() ([]string, error) { return tx.erasedEvidence(`TRUE`, nil) }

// ErasedIn lists the ids of an assessment's evidence that is erased now.
// Under a sign-off, [rules.Evidence.Erased] says whether it was erased when that was signed.
func (tx *Tx) ErasedIn(assessmentID string) ([]string, error) {
	return tx.erasedEvidence(`e.assessment_id = $1`, list(assessmentID))
}

func (tx *Tx) erasedEvidence(where string, args []any) ([]string, error) {
	const markPattern = `'%` + redact.Mark + `%'`
	query := `
		SELECT e.id, e.type, e.text
		FROM evidence e LEFT JOIN files f ON f.id = e.file_id
		WHERE ` + where + `
			AND (length(f.content) = 0 OR e.url LIKE ` + markPattern + ` OR e.text LIKE ` + markPattern + `)
		ORDER BY e.number`
	var (
		ids []string
		e   rules.Evidence
	)
	err := tx.each(query, args, list(&e.ID, &e.Type, &e.Text), func() {
		// A link, or a reference to credentials, is useless once it has lost any part.
		// A text that has lost a name can still be read.
		rest := strings.ReplaceAll(e.Text, redact.Mark, "")
		if e.Type == rules.CredentialsType || !hasWords(rest) {
			ids = append(ids, e.ID)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("find erased evidence: %w", err)
	}
	return ids, nil
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// markErased marks the batch's erased evidence. Evidence that was erased after a sign-off is not marked
// while that is in force, because the signer saw it.
func (tx *Tx) markErased(b assessmentBatch) error {
	erased, err := tx.erasedEvidence(`e.assessment_id IN `+b.placeholders, b.ids)
	if err != nil {
		return err
	}
	if len(erased) == 0 {
		return nil
	}

	isErased := func(e rules.Evidence) bool { return slices.Contains(erased, e.ID) }
	for _, a := range b.byID {
		var signed []string
		if a.SignOff != nil && slices.ContainsFunc(a.Evidence, isErased) {
			signed, err = tx.intactAtSignOff(a.SignOff.ID)
			if err != nil {
				return err
			}
		}
		for i := range a.Evidence {
			e := &a.Evidence[i]
			e.Erased = isErased(*e) && !slices.Contains(signed, e.ID)
		}
	}
	return nil
}

// intactAtSignOff lists the ids of the evidence that the sign-off was given, and that was not erased then.
func (tx *Tx) intactAtSignOff(id string) ([]string, error) {
	facts, err := queryValue[string](tx, `SELECT facts FROM sign_offs WHERE id = $1`, id)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", id, err)
	}

	var intact []string
	for _, e := range frozenEvidence([]byte(facts)) {
		if !e.Erased {
			intact = append(intact, e.ID)
		}
	}
	return intact, nil
}
