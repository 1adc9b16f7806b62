package bot

// This file has all that the door knows about the evidence subject.

import (
	"cmp"
	"context"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
)

const maxItemsOffered = 3

var tooManyFiles = card.Notice(card.Warning, "I take three files at a time. Please send the others again.")

// An evidenceItem is one thing that a message brings: a text, a link or a file.
type evidenceItem struct {
	request evidence.Request
	// fileName is set for a file that has a name, even if the file is only a link.
	fileName string
	// uploadID is the id of a Slack file whose content is to be submitted.
	uploadID string
}

func linkItem(address string) evidenceItem {
	return evidenceItem{request: evidence.Request{URL: address}}
}

func (item evidenceItem) title() string {
	if item.uploadID != "" {
		return cmp.Or(item.fileName, "that file")
	}
	return cmp.Or(item.fileName, "that link")
}

func (item evidenceItem) intent() card.Intent {
	return card.Intent{Calls: []card.Request{evidence.Submission(item.request)}, Upload: item.uploadID}
}

// takeEvidence handles a message that brings evidence. It returns no cards for any other message.
// It submits a file or a link only if the message names its type and its product. Otherwise it asks.
func (b *Bot) takeEvidence(ctx context.Context, job store.Job[question]) ([]card.Card, error) {
	q := job.Payload
	items := fileItems(q)

	if item, ok := b.labelledItem(q, items); ok {
		call, err := b.write(ctx, writeJob{Intent: item.intent(), Once: job.ID})
		if err != nil {
			return nil, err
		}
		if call.Proposal != nil {
			return []card.Card{tools.ProposalCard(b.layout, *call.Proposal)}, nil
		}
		noSuchProduct := call.Refusal != nil && call.Refusal.Code == tools.NotFound
		canAskInstead := noSuchProduct && item.request.Text == ""
		if !canAskInstead {
			return []card.Card{call.Card(b.layout)}, nil
		}
	}

	if address, ok := q.soleLink(); ok && len(items) == 0 {
		items = []evidenceItem{linkItem(address)}
	}
	return b.offerItems(ctx, q, items)
}

// fileItems returns the message's files. It skips a file that only repeats a link in the text, which Slack adds when
// someone pastes the link of a Google Doc.
func fileItems(q question) []evidenceItem {
	var items []evidenceItem
	for _, file := range q.Files {
		address := file.link()
		switch {
		case address == "":
			items = append(items, evidenceItem{fileName: file.Name, uploadID: file.ID})
		case !q.hasLinkTo(address):
			items = append(items, evidenceItem{fileName: file.Name, request: evidence.Request{URL: address}})
		}
	}
	return items
}

// labelledItem reads a message that names an evidence type and a product, and brings exactly one item.
func (b *Bot) labelledItem(q question, files []evidenceItem) (evidenceItem, bool) {
	label, ok := parseLabel(q.Text)
	if !ok {
		return evidenceItem{}, false
	}
	items := slices.Clone(files)
	content := q.addressOf(label.content)
	switch {
	case evidence.IsLink(content):
		items = append(items, linkItem(content))
	case content != "":
		items = append(items, evidenceItem{request: evidence.Request{Text: content}})
	}

	evidenceType, isKnown := evidence.FindType(b.Gate.Policy(), label.evidenceType)
	if !isKnown || len(items) != 1 {
		return evidenceItem{}, false
	}
	item := items[0]
	item.request.ProductID = unquoted(label.product)
	item.request.Type = evidenceType
	return item, true
}

// offerItems asks, for each item, what it is evidence of. A file may also fill in an intake form.
func (b *Bot) offerItems(ctx context.Context, q question, items []evidenceItem) ([]card.Card, error) {
	var cards []card.Card
	for _, item := range items[:min(len(items), maxItemsOffered)] {
		call := b.Gate.Call(ctx, evidence.PlacementRequest(q.Text+" "+item.fileName))
		places, err := tools.Value[evidence.Placements](call)
		if err != nil {
			return nil, err
		}
		cards = append(cards, evidence.Offer(item.title(), places.Guesses, item.intent()))

		form, fillsForm, err := b.offerIntake(ctx, q, item)
		if err != nil {
			return nil, err
		}
		if fillsForm {
			cards = slices.Insert(cards, len(cards)-1, form)
		}
	}
	if len(items) > maxItemsOffered {
		cards = append(cards, tooManyFiles)
	}
	return cards, nil
}

// submitFile makes a submission with a Slack file: with its link if it is only a link, and otherwise with its content.
func (b *Bot) submitFile(ctx context.Context, submission card.Request, fileID string) (tools.Call, error) {
	file, err := b.fileInfo(ctx, fileID)
	if err != nil {
		return tools.Call{}, err
	}
	if address := file.link(); address != "" {
		return b.Gate.Call(ctx, evidence.WithLink(submission, address)), nil
	}

	content, err := b.download(ctx, file, evidence.MaxFileSize(submission))
	if err != nil {
		return tools.Call{}, err
	}
	ctx, attachmentID := tools.Attach(ctx, file.Name, content)
	defer tools.Detach(ctx)
	return b.Gate.Call(ctx, evidence.WithAttachment(submission, attachmentID)), nil
}

// needsConfirmation reports whether a request, before any form's values are added, must only be proposed.
// A text in it came from a message, where the words after a colon may just be a remark or a question.
func needsConfirmation(request card.Request) bool { return evidence.SubmitsText(request) }

// needsMuchMemory reports whether the file of a request is one that is parsed in memory.
func needsMuchMemory(request card.Request) bool { return evidence.SubmitsScanned(request) }
