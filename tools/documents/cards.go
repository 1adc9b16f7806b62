package documents

import (
	"strings"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/review"
)

// refTo names that very revision, if it is evidence.
func refTo(d Info) string {
	if d.EvidenceID != "" {
		return d.EvidenceID
	}
	return d.Name
}

func provenance(l card.Layout, d Info) string {
	kind, state := "Guide", ""
	if d.EvidenceID != "" {
		kind = d.EvidenceID + ", " + map[rules.Review]string{rules.ReviewPending: "awaiting review", rules.ReviewAccepted: "accepted", rules.ReviewRejected: "rejected", rules.ReviewRetired: "retired"}[d.Review]
	}
	if d.Superseded {
		state = "there is a later revision"
	}
	return card.Join(kind, "revision "+card.Number(d.Revision), l.Date(d.AddedAt), state)
}

func documentLine(l card.Layout, d Info) card.Line {
	return card.Line{Text: card.Text{card.Strong(d.Name)}, Note: provenance(l, d), Actions: []card.Action{card.Button("Read", "read_document", Ref{Name: refTo(d)})}}
}

func matchesCard(l card.Layout, r Matches) card.Card {
	if r.Total == 0 {
		return card.Notice(card.Question, "Those words are in none of the "+card.Count(r.Searched, "document")+" that I searched for you.")
	}
	c := card.Card{Title: "From " + r.Documents[0].Name}
	if len(r.Documents) > 1 {
		c.Title = "From " + card.Count(r.Total, "document")
	}
	for _, m := range r.Documents {
		source := documentLine(l, m.Info)
		source.Note = card.Join("From line "+card.Number(m.Line), source.Note)
		c.Sections = append(c.Sections, card.Section{Apart: len(c.Sections) > 0, Lines: []card.Line{source}}, card.Section{Lines: card.Markdown(m.Passage)})
	}
	tools.Paginate(&c, r.Paged, len(r.Documents), "search_documents", Query{Query: card.Clip(r.Query, tools.MaxRepeatedQuery), Selection: r.Selection})
	return c
}

func libraryCard(l card.Layout, r Library) card.Card {
	if r.Total == 0 {
		return card.Notice(card.None, "There is no such document that you may read. A reviewer can add guides with prodsec documents add.")
	}
	c := card.Card{Title: card.Count(r.Total, "document")}
	c.Add("", card.Lines(r.Documents, func(item Info) card.Line { return documentLine(l, item) })...)
	tools.Paginate(&c, r.Paged, len(r.Documents), "list_documents", Listing{Selection: r.Selection})
	return c
}

// pageCard shows the text as it was typed, since drawing its Markdown could hide some from a reviewer.
func pageCard(l card.Layout, r Page) card.Card {
	const shown = 2500
	c := card.Card{Title: r.Name, Subtitle: card.Text{card.Plain(provenance(l, r.Info))}}
	review.AddFlagWarning(&c, r.Flagged, refTo(r.Info))
	text := string([]rune(r.Text)[:min(shown, utf8.RuneCountInString(r.Text))])
	if cut := strings.LastIndex(text, "\n"); text != r.Text && cut > len(text)/2 {
		text = text[:cut+1]
	}
	c.Add("", card.NewLine(card.None, card.Plain(strings.TrimRight(text, "\n"))))
	if end := r.Offset + utf8.RuneCountInString(text); end < r.Total {
		c.Footer = card.Text{card.Plain(card.Count(r.Total-end, "more character") + " to read.")}
		c.Actions = []card.Action{card.Button("Read on", "read_document", Reading{Ref: Ref{Name: refTo(r.Info)}, Offset: end})}
	}
	return c
}

func scanCard(l card.Layout, r Report) card.Card {
	c := card.Card{
		Mark: card.Warning, Title: card.Join(card.Count(r.Total, "finding"), r.Name),
		Footer: card.Text{card.Plain(card.Join(provenance(l, r.Info), card.Count(r.Lines, "line")+" scanned by code, which knows only what is usual"))},
	}
	if r.Total == 0 {
		c.Mark, c.Title = card.None, card.Join("Nothing found", r.Name)
	}
	c.Add("", card.Lines(r.Findings, func(f document.Finding) card.Line {
		return card.NewLine(card.Bullet, card.Strong("Line "+card.Number(f.Line)), card.Plain(" "+f.Reason+"\n"), card.Code(f.Excerpt))
	})...)
	if r.Flagged[document.Secret] > 0 {
		c.Add("", card.NewLine(card.None, card.Plain("Change any secret that is real. An admin can erase it with prodsec audit redact.")))
	}
	tools.Paginate(&c, r.Paged, len(r.Findings), "scan_document", Scanning{Ref: Ref{Name: refTo(r.Info)}})
	return c
}

func revisionCard(l card.Layout, r Revision) card.Card {
	c := card.Summaries(r.Done)
	c.Add("", documentLine(l, r.Info))
	review.AddFlagWarning(&c, r.Flagged, refTo(r.Info))
	return c
}
