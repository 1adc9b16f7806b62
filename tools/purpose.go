package tools

// A Purpose lets the agent find a tool without knowing its name. One tool declares each purpose.
type Purpose int

// The purposes.
const (
	NoPurpose Purpose = iota
	// ListsNames takes a question.Query, and returns the question.Names that its text may mention.
	ListsNames
	// ListsProducts is offered when a question needs a product and names none. The model always has it.
	ListsProducts
	// SearchesDocuments is always offered to the model.
	SearchesDocuments
	// ShowsReadiness draws a product's card. The model always has it.
	ShowsReadiness
	// ShowsAssessment is offered to someone who asks for an approval, and ShowsWorklist if they name no product.
	ShowsAssessment
	ShowsWorklist

	// These three take a document's "name". The first two return a [DocumentResult], and the third takes "text".
	ReadsDocument
	ScansDocument
	EditsDocument
)

// ToolFor names the tool that declares a purpose. It returns "" if there is none.
func (g *Gate) ToolFor(purpose Purpose) string {
	all := g.Definitions()
	for i := range all {
		if all[i].Purpose == purpose {
			return all[i].Name
		}
	}
	return ""
}
