package queue

import (
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfolio"
)

// A survey is what a worklist can read without loading a product. On PostgreSQL that takes one round trip.
type survey struct {
	ownedIDs      []string
	ownerRequests []store.OwnerRequest

	// The rest is for a reviewer.
	offLimits     map[string]bool
	asked         []store.AskedProduct
	askedByCaller map[string]bool
	responses     []store.Response
}

func takeSurvey(c *tools.Context) (*survey, error) {
	s := &survey{}
	me := c.Caller.Person
	reads := []func() error{
		store.Into(&s.ownedIDs, func() ([]string, error) { return c.OwnedIDs(me) }),
		store.Into(&s.ownerRequests, c.OwnerRequestsToDecide),
	}
	if c.Caller.Role >= tools.Reviewer {
		reads = append(reads,
			store.Into(&s.offLimits, c.OffLimits),
			store.Into(&s.asked, c.AskedProducts),
			store.Into(&s.askedByCaller, func() (map[string]bool, error) { return c.ConversationsAskedBy(me) }),
			store.Into(&s.responses, c.OpenResponses),
			func() error { return c.PreloadIndexes(agendas, portfolio.StateIndex) })
	}
	if err := c.Together(reads...); err != nil {
		return nil, err
	}
	return s, nil
}
