package tools

// A DocumentResult is a document's text, which the model can rewrite, or its scan, which the model can sum up.
type DocumentResult interface {
	ForModel() Document
}

// A Document is what the agent needs from a [DocumentResult].
type Document struct {
	Name string
	// EvidenceID is empty for a guide.
	EvidenceID string
	// Task tells the model what to do with Text. Text is empty if there is nothing to work on.
	Task, Text string
	// Length counts the characters of the whole document, of which Text may be only the start. It is 0 for a scan.
	Length int
	// NoRewrite, if set, says why the document cannot be rewritten.
	NoRewrite string
}
