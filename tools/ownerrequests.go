package tools

import "prodsec/store"

// OwnerRequestsToDecide returns the open requests to become an owner that the caller may decide, oldest first.
func (c *Context) OwnerRequestsToDecide() ([]store.OwnerRequest, error) {
	if c.Caller.Role >= Reviewer {
		return c.OpenOwnerRequests()
	}
	return c.OpenOwnerRequestsFor(c.Caller.Person)
}
