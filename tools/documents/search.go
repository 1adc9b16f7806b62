package documents

import (
	"cmp"

	"prodsec/rules/search"
	"prodsec/store"
	"prodsec/tools"
)

// A Selection narrows the documents that the caller may read.
type Selection struct {
	Only      string `json:"only,omitempty" enum:"guides,evidence"`
	ProductID string `json:"product_id,omitempty" jsonschema:"Only this product's evidence"`
}

func (s Selection) shelves(c *tools.Context) (shelves []store.Shelf, err error) {
	if s.ProductID != "" {
		f, err := c.Load(tools.Contribute, "product_id", s.ProductID)
		c.Restrict()
		return []store.Shelf{store.EvidenceOf(f.Product.ID)}, err
	}
	if s.Only != "evidence" {
		shelves = []store.Shelf{store.Guides}
	}
	if s.Only == "guides" {
		return shelves, nil
	}
	own, err := ownProducts(c)
	if shelves = append(shelves, tools.Convert(own, store.EvidenceOf)...); c.Caller.Role >= tools.Reviewer {
		shelves = append(shelves, store.AllEvidence)
	}
	if len(own) > 0 || c.Caller.Role >= tools.Reviewer {
		c.Restrict() // that no evidence has some word says something of it too
	}
	return shelves, err
}

// Query is the arguments of search_documents.
type Query struct {
	Query string `json:"query" max:"4000" jsonschema:"What to look for, in any words"`
	Selection
	tools.Paging
}

// Matches are the documents that bear on a query, the most relevant first.
type Matches struct {
	tools.Paged
	tools.Found
	Selection Selection `json:"selection"`
	Searched  int       `json:"searched"`
	Documents []Match   `json:"documents"`
}

// A Match is a document's most relevant passage, which begins on Line.
type Match struct {
	Info
	Line    int    `json:"line"`
	Passage string `json:"passage"`
}

const (
	relevantShare = 0.5
	// The best match gets room to be an answer, and the others to be recognised.
	firstPassage, otherPassages = 1500, 300
)

var framing = search.Terms("search guide guidance docs document documentation mention explain step instruction cover advice tips")

var searchDocuments = tools.Define(tools.Tool[Query, Matches]{
	Name:        "search_documents",
	Description: "Search the security team's guides, and evidence that is text. Use it for how things are done here, and name the document that you answer from.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runSearchDocuments,
	Card:        matchesCard,
	Cues:        searchCues,
	Help:        []tools.Help{{Ask: "how do I write a threat model?", Gives: "what the team's guides say"}},
})

func runSearchDocuments(c *tools.Context, in Query) (Matches, error) {
	shelves, err := in.shelves(c)
	if err != nil {
		return Matches{}, err
	}
	query := search.NewQuery(in.Query, framing)
	ranked, searched, err := c.SearchDocuments(query.Terms, shelves)
	if err != nil {
		return Matches{}, err
	}
	ranked, in.Limit = search.Relevant(ranked, relevantShare), cmp.Or(in.Limit, 5)
	out := Matches{
		Paged: tools.Paged{Total: len(ranked), Offset: in.Offset}, Found: tools.Found{Query: in.Query, Close: query.IsClose(ranked)},
		Selection: in.Selection, Searched: searched, Documents: []Match{},
	}
	size := firstPassage
	for _, hit := range tools.Window(ranked, in.Page()) {
		d, err := c.Document(hit.Item)
		if err != nil {
			return out, err
		}
		text, err := c.DocumentText(d)
		if err != nil {
			return out, err
		}
		m := Match{Info: infoOf(c, d)}
		m.Passage, m.Line = search.Passage(text, query.Terms, size)
		out.Documents, size = append(out.Documents, m), otherPassages
	}
	return out, nil
}

// Listing is the arguments of list_documents.
type Listing struct {
	Selection
	tools.Paging
}

// A Library is a page of the latest revisions, guides first.
type Library struct {
	tools.Paged
	Selection Selection `json:"selection"`
	Documents []Info    `json:"documents"`
}

var list = tools.Define(tools.Tool[Listing, Library]{
	Name:        "list_documents",
	Description: "The names of the guides, and of the evidence that is text.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runList,
	Card:        libraryCard,
	Cues:        listCues,
	Resource:    "prodsec://documents",
})

func runList(c *tools.Context, in Listing) (Library, error) {
	var all []store.Document
	shelves, err := in.shelves(c)
	for i := 0; i < len(shelves) && err == nil; i++ {
		var some []store.Document
		some, err = c.DocumentsOn(shelves[i])
		all = append(all, some...)
	}
	page := tools.Convert(tools.Window(all, in.Page()), func(d store.Document) Info { return infoOf(c, d) })
	return Library{Paged: tools.Paged{Total: len(all), Offset: in.Offset}, Selection: in.Selection, Documents: page}, err
}

// SourceName implements [tools.SourcedResult]. It names the best match.
func (m Matches) SourceName() string {
	if len(m.Documents) == 0 {
		return ""
	}
	return m.Documents[0].Name
}
