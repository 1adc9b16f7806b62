package documents

import (
	"cmp"
	_ "embed" // for the examples
	"slices"
	"sync"

	"prodsec/rules/search"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Query is the arguments of search_documents.
type Query struct {
	Query string `json:"query" max:"4000" jsonschema:"What to look for, in any words"`
	Selection
	tools.Paging
}

// Matches are the documents that are relevant to a query, the most relevant first.
type Matches struct {
	tools.Paged
	tools.Found
	Selection Selection `json:"selection"`
	Searched  int       `json:"searched"`
	// Unread counts the searched files that are unread, in whole or in part.
	Unread    int     `json:"unread,omitempty"`
	Documents []Match `json:"documents"`
}

// SourceName implements [tools.SourcedResult]. It names the best match.
func (m Matches) SourceName() string {
	if len(m.Documents) == 0 {
		return ""
	}
	return m.Documents[0].Name
}

// A Match is a document's most relevant passage, which begins on Line, and on Page if the file has pages.
type Match struct {
	Info
	Line    int    `json:"line"`
	Page    int    `json:"page,omitempty"`
	Passage string `json:"passage"`
}

var searchDocuments = tools.Define(tools.Tool[Query, Matches]{
	Name: "search_documents",
	Description: "Search the security team's guides, and evidence: text, PDF, Word and draw.io. " +
		"Use it for how things are done here, and name the document that you answer from.",
	Class:     tools.Read,
	Audience:  tools.Members,
	Run:       findMatches,
	Card:      matchesCard,
	Help:      []tools.Help{{Ask: "how do I write a threat model?", Gives: "what the team's guides say"}},
	Purpose:   tools.SearchesDocuments,
	Questions: searchQuestions,
})

const (
	matchesPerPage = 5
	// relevantShare is the share of the best score that a match needs.
	relevantShare = 0.5
	// The first passage is long enough to be an answer. The others are long enough to be recognised.
	firstPassageSize = 1500
	otherPassageSize = 300
)

// stopTerms are the words that people use to ask about any document, so they do not tell documents apart.
var stopTerms = sync.OnceValue(func() []string {
	return search.Terms(
		"search guide guidance docs document documentation mention explain step instruction cover advice tips",
	)
})

func findMatches(c *tools.Context, in Query) (Matches, error) {
	shelves, err := in.filledShelves(c)
	if err != nil {
		return Matches{}, err
	}
	query := search.NewQuery(in.Query, stopTerms())
	ranked, searched, err := c.SearchDocuments(query.Terms, shelves)
	if err != nil {
		return Matches{}, err
	}
	unread, err := countUnread(c, shelves)
	if err != nil {
		return Matches{}, err
	}
	ranked = search.Relevant(ranked, relevantShare)

	in.Limit = cmp.Or(in.Limit, matchesPerPage)
	hits := tools.PageOf(ranked, in.Page())
	matches, err := store.Gather(c.Tx, hits, func(hit search.Hit) (Match, error) {
		if hit == hits[0] {
			return loadMatch(c, hit, query.Terms, firstPassageSize)
		}
		return loadMatch(c, hit, query.Terms, otherPassageSize)
	})
	if err != nil {
		return Matches{}, err
	}
	return Matches{
		Paged:     tools.Paged{Total: len(ranked), Offset: in.Offset},
		Found:     tools.Found{Query: in.Query, Close: query.IsClose(ranked)},
		Selection: in.Selection,
		Searched:  searched,
		Unread:    unread,
		Documents: matches,
	}, nil
}

func countUnread(c *tools.Context, shelves []store.Shelf) (int, error) {
	unread, err := store.Gather(c.Tx, shelves, c.UnreadDocuments)
	if err != nil {
		return 0, err
	}
	return len(slices.DeleteFunc(slices.Concat(unread...), func(d store.Document) bool { return !d.Latest })), nil
}

func loadMatch(c *tools.Context, hit search.Hit, terms []string, size int) (Match, error) {
	d, err := c.Document(hit.Item)
	if err != nil {
		return Match{}, err
	}
	text, err := c.DocumentText(d)
	if err != nil {
		return Match{}, err
	}
	findPassage := search.Passage
	if d.Coverage.Format != "" {
		findPassage = search.PassageOfLines
	}
	passage, line := findPassage(text, terms, size)
	return Match{Info: infoOf(c, d), Line: line, Page: d.Pages.Of(line), Passage: passage}, nil
}

func (m Match) place() string {
	if m.Page > 0 {
		return "From page " + card.Number(m.Page)
	}
	return "From line " + card.Number(m.Line)
}

func matchesCard(l card.Layout, r Matches) card.Card {
	if r.Total == 0 {
		searched := card.Count(r.Searched, "document")
		text := "Those words are in none of the " + searched + " that I searched for you."
		if r.Unread > 0 {
			text += " But I could not read all of " + card.Count(r.Unread, "file") + " among them."
		}
		return card.Notice(card.Question, text)
	}

	c := card.Card{Title: "From " + card.Count(r.Total, "document")}
	if len(r.Documents) == 1 {
		c.Title = "From " + r.Documents[0].Name
	}
	for i, match := range r.Documents {
		source := match.line(l)
		source.Note = card.Join(match.place(), source.Note)
		heading := card.Section{Apart: i > 0, Lines: []card.Line{source}}
		passage := card.Section{Lines: card.Markdown(match.Passage)}
		c.Sections = append(c.Sections, heading, passage)
	}
	next := Query{Query: card.Clip(r.Query, tools.MaxRepeatedQuery), Selection: r.Selection}
	tools.Paginate(&c, r.Paged, len(r.Documents), "search_documents", next)
	return c
}
