package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules/secret"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
)

const (
	maxFilesOffered = 3
	maxClues        = 4000
)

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

// A drop is one thing that a message brings: a text, a link or a file.
type drop struct {
	// name is a file's, if it has one.
	name     string
	evidence evidence.Request
	// upload is the id of a Slack file.
	upload string
}

func (d drop) title() string {
	if d.upload != "" {
		return cmp.Or(d.name, "that file")
	}
	return cmp.Or(d.name, "that link")
}

func (d drop) intent() card.Intent {
	return card.Intent{Calls: []card.Request{card.NewRequest("submit_evidence", d.evidence)}, Upload: d.upload}
}

// droppedFiles leaves out a file that only mirrors a link in the text, as Slack adds for a pasted Google Doc.
func droppedFiles(q question) (drops []drop) {
	for _, file := range q.Files {
		d := drop{name: file.Name}
		address := file.link()
		switch {
		case address == "":
			d.upload = file.ID
		case q.hasLinkTo(address):
			continue
		default:
			d.evidence.URL = address
		}
		drops = append(drops, d)
	}
	return drops
}

// hasLinkTo reports whether the message has a link to the same document.
func (q question) hasLinkTo(address string) bool {
	return slices.ContainsFunc(link.FindAllString(q.Text, -1), func(word string) bool {
		return isSameDocument(q.addressOf(word), address)
	})
}

// isSameDocument allows for what two ways of sharing add to an address: a fragment,
// a parameter that the other lacks, and Google's usp, which says how it was shared.
func isSameDocument(first, second string) bool {
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	if errA != nil || errB != nil || a.Host != b.Host || a.Path != b.Path {
		return false
	}
	others := b.Query()
	for name, values := range a.Query() {
		if name != "usp" && others.Has(name) && !slices.Equal(values, others[name]) {
			return false
		}
	}
	return true
}

// addressOf returns the address of the message's link that text is, but for punctuation
// around it. Any other text is returned as it is.
func (q question) addressOf(text string) string {
	const punctuation = `.,;:!?()[]"'“”‘’*_~` + "`"
	if slices.Contains(q.Links, text) {
		return text
	}
	for _, address := range q.Links {
		_, bare, _ := strings.Cut(address, "://")
		for _, shown := range []string{address, bare} {
			before, after, found := strings.Cut(text, shown)
			if found && strings.Trim(before+after, punctuation) == "" {
				return address
			}
		}
	}
	return text
}

// takeEvidence deals with a message that brings evidence, and reports whether this is one.
// It submits only a file or a link that the message labels in full, and otherwise asks.
func (b *Bot) takeEvidence(ctx context.Context, job store.Job[question]) (cards []card.Card, taken bool, err error) {
	q := job.Payload
	drops := droppedFiles(q)
	if d, ok := b.labelled(q, drops); ok {
		call, err := b.write(ctx, errand{Intent: d.intent(), Once: job.ID})
		if err != nil {
			return nil, true, err
		}
		if call.Proposal != nil {
			return []card.Card{tools.ProposalCard(b.layout, *call.Proposal)}, true, nil
		}
		noSuchProduct := call.Refusal != nil && call.Refusal.Code == tools.NotFound
		if !noSuchProduct || d.evidence.Text != "" {
			return []card.Card{call.Card(b.layout)}, true, nil
		}
	}
	links := link.FindAllString(q.Text, 2)
	isQuestion := strings.Contains(link.ReplaceAllString(q.Text, ""), "?")
	if len(drops) == 0 && len(links) == 1 && !isQuestion {
		drops = []drop{{evidence: evidence.Request{URL: q.addressOf(links[0])}}}
	}
	cards, err = b.offerDrops(ctx, q.Text, drops)
	return cards, len(drops) > 0, err
}

// bringsText reports whether a request, before any form's values are put in it, submits a text. That
// came from a message, and is only proposed: words after a colon may as well be a remark or a question.
func bringsText(request card.Request) bool {
	var evidence evidence.Request
	_ = json.Unmarshal(request.Arguments, &evidence) // the gate will say what is wrong with them
	return request.Tool == "submit_evidence" && evidence.Text != ""
}

// offerDrops asks what each is evidence of.
func (b *Bot) offerDrops(ctx context.Context, text string, drops []drop) (cards []card.Card, err error) {
	for _, d := range drops[:min(len(drops), maxFilesOffered)] {
		query := evidence.PlacementQuery{Clues: card.Clip(text+" "+d.name, maxClues)}
		places, err := tools.Value[evidence.Placements](b.Gate.Call(ctx, card.NewRequest("place_evidence", query)))
		if err != nil {
			return nil, err
		}
		cards = append(cards, evidence.Offer(d.title(), places.Guesses, d.intent()))
	}
	if len(drops) > maxFilesOffered {
		cards = append(cards, card.Notice(card.Warning, "I take three files at a time. Please send the others again."))
	}
	return cards, nil
}

// labelled reads a message that names an evidence type and a product, and brings exactly one thing.
func (b *Bot) labelled(q question, files []drop) (drop, bool) {
	parts := labelledDrop.FindStringSubmatch(q.Text)
	if parts == nil {
		return drop{}, false
	}
	things := slices.Clone(files)
	switch content := q.addressOf(parts[3] + parts[4]); {
	case evidence.IsLink(content):
		things = append(things, drop{evidence: evidence.Request{URL: content}})
	case content != "":
		things = append(things, drop{evidence: evidence.Request{Text: content}})
	}
	evidenceType, known := evidence.FindType(b.Gate.Policy(), parts[1])
	if !known || len(things) != 1 {
		return drop{}, false
	}
	d := things[0]
	d.evidence.ProductID, d.evidence.Type = unquoted(parts[2]), evidenceType
	return d, true
}
