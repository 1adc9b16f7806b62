package bot

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"prodsec/agent"
	"prodsec/bot/card"
	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/assessment"
)

const (
	maxFilesOffered = 3
	maxClues        = 4000
)

// A sharedFile is a file that came with a message.
type sharedFile struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

var (
	// labelledDrop is "SBOM for Billing", then a link, or a colon and a text.
	labelledDrop = regexp.MustCompile(`(?is)^(?:submit|here(?:['’]?s| is| are)|this is)?\s*(?:the |our |my )?([\w -]+?) for (?:the )?([^:?\n]+?)\.?\s*(?::\s+(.+)|:?\s(https?://\S+)|:)?$`)
	link         = regexp.MustCompile(`https?://\S+`)
)

// holdsSecret reports whether a message must not be kept, even in the queue.
func holdsSecret(text string) bool {
	parts := labelledDrop.FindStringSubmatch(text)
	offersCredentials := parts != nil && strings.Contains(strings.ToLower(parts[1]), "cred") && parts[3]+parts[4] != ""
	return secret.In(text) || offersCredentials && !secret.IsReference(parts[3]+parts[4])
}

// takeEvidence deals with a message that brings evidence, and reports whether this is one.
// It submits only what the message labels in full, and otherwise asks.
func (b *Bot) takeEvidence(ctx context.Context, job store.Job[question]) (cards []card.Card, taken bool, err error) {
	q := job.Payload
	if e, ok := b.labelled(q); ok {
		e.Once = job.ID
		call, err := b.write(ctx, e)
		if err != nil || call.Refusal == nil || call.Refusal.Code != tools.NotFound {
			return []card.Card{b.layout.Call(call)}, true, err
		}
		if len(q.Files) == 0 && !link.MatchString(q.Text) {
			return []card.Card{b.layout.Call(call)}, true, nil
		}
	}
	offer := func(what, clues string, evidence assessment.NewEvidence, upload string) error {
		query := assessment.PlacementQuery{Clues: card.Clip(clues, maxClues)}
		places, err := tools.Invoke[assessment.Placements](ctx, b.Gate, assessment.PlaceEvidence, query)
		submit := card.Intent{Calls: []agent.Request{agent.NewRequest(assessment.SubmitEvidence, evidence)}, Upload: upload}
		cards = append(cards, card.Offer(what, places.Guesses, submit))
		return err
	}
	for _, file := range q.Files[:min(len(q.Files), maxFilesOffered)] {
		if err := offer(cmp.Or(file.Name, "that file"), q.Text+" "+file.Name, assessment.NewEvidence{}, file.ID); err != nil {
			return nil, true, err
		}
	}
	if len(q.Files) > maxFilesOffered {
		cards = append(cards, card.Notice(card.Warning, "I take three files at a time. Please send the others again."))
	}
	if links := link.FindAllString(q.Text, 2); len(q.Files) == 0 && len(links) == 1 && !strings.Contains(link.ReplaceAllString(q.Text, ""), "?") {
		err = offer("that link", q.Text, assessment.NewEvidence{URL: links[0]}, "")
	}
	return cards, len(cards) > 0, err
}

// labelled reads a message that names an evidence type and a product, and brings exactly one thing.
func (b *Bot) labelled(q question) (errand, bool) {
	parts := labelledDrop.FindStringSubmatch(q.Text)
	if parts == nil {
		return errand{}, false
	}
	evidence := assessment.NewEvidence{ProductRef: tools.ProductRef{ProductID: unquoted(parts[2])}, Text: parts[3] + parts[4]}
	if assessment.IsLink(evidence.Text) {
		evidence.URL, evidence.Text = evidence.Text, ""
	}
	var (
		known bool
		e     errand
	)
	evidence.Type, known = assessment.FindEvidenceType(b.Gate.Policy(), parts[1])
	things := len(q.Files)
	if evidence.Text+evidence.URL != "" {
		things++
	} else if things == 1 {
		e.Intent.Upload = q.Files[0].ID
	}
	e.Intent.Calls = []agent.Request{agent.NewRequest(assessment.SubmitEvidence, evidence)}
	return e, known && things == 1
}
