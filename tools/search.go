package tools

// A SearchResult tells the agent whether a search is worth showing. A result that embeds [Found] is one.
type SearchResult interface {
	IsClose() bool
}

// Found is the part that the results of all searches share.
type Found struct {
	Query string `json:"query"`
	// Close is true if the best match has most of the query's words.
	Close bool `json:"close"`
}

// IsClose implements [SearchResult].
func (f Found) IsClose() bool { return f.Close }
