package documents

import (
	"cmp"
	"time"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Info says which document a result is about.
type Info struct {
	// Name is the file's name. For evidence, the product's id and a slash come before it.
	Name     string    `json:"name"`
	Revision int       `json:"revision"`
	AddedAt  time.Time `json:"added_at"`
	// Superseded is true when there is a later revision.
	Superseded bool         `json:"superseded,omitempty"`
	EvidenceID string       `json:"evidence_id,omitempty"`
	Review     rules.Review `json:"review,omitempty"`
	// Flagged counts the scan's findings, by kind.
	Flagged document.Counts `json:"flagged,omitempty"`
	// Format and PageCount are set for a PDF, Word or draw.io file. Unread says what was not read of it, and why.
	Format    document.Format `json:"format,omitempty"`
	PageCount int             `json:"page_count,omitempty"`
	Unread    string          `json:"unread,omitempty"`
}

// SourceName implements [tools.SourcedResult].
func (i Info) SourceName() string { return i.Name }

// infoOf describes a document for a result. As a second guard, it also restricts the call if that is evidence.
func infoOf(c *tools.Context, d store.Document) Info {
	restrictEvidence(c, shelfOf(d))
	return Info{
		Name:       d.FullName(),
		Revision:   d.Revision,
		AddedAt:    d.AddedAt,
		Superseded: !d.Latest,
		EvidenceID: d.EvidenceID,
		Review:     d.Review,
		Flagged:    d.Findings,
		Format:     d.Coverage.Format,
		PageCount:  len(d.Pages),
		Unread:     d.Coverage.Problem(),
	}
}

// ref is what a button carries. For evidence, it names this very revision.
func (i Info) ref() Ref { return Ref{Name: cmp.Or(i.EvidenceID, i.Name)} }

// line draws the document in a list.
func (i Info) line(l card.Layout) card.Line {
	text := card.Text{card.Strong(i.Name)}
	if i.Unread != "" {
		text = append(text, card.Plain("\n"+i.Unread))
	}
	return card.Line{
		Text:    text,
		Note:    i.provenance(l),
		Actions: []card.Action{card.Button("Read", "read_document", i.ref())},
	}
}

// provenance gives the document's kind, revision and date.
func (i Info) provenance(l card.Layout) string {
	kind := "Guide"
	if i.EvidenceID != "" {
		kind = i.EvidenceID + ", " + reviewWords[i.Review]
	}
	text := card.Join(kind, "revision "+card.Number(i.Revision), l.Date(i.AddedAt))
	if i.PageCount > 0 {
		text = card.Join(text, card.Count(i.PageCount, "page"))
	}
	if i.Superseded {
		return card.Join(text, "there is a later revision")
	}
	return text
}

var reviewWords = map[rules.Review]string{
	rules.ReviewPending:   "awaiting review",
	rules.ReviewAccepted:  "accepted",
	rules.ReviewRejected:  "rejected",
	rules.ReviewRetracted: "taken back",
	rules.ReviewRetired:   "retired",
}
