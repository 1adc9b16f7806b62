package findings

import "prodsec/tools/card"

// Request returns the call that adds the report.
func (r ResultsRequest) Request() card.Request { return card.NewRequest(addResults.Name, r) }

// Card draws an upload that a server has answered with.
func (u Upload) Card(l card.Layout) card.Card { return uploadCard(l, u) }
