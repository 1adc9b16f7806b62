package tools

import "prodsec/rules"

// checkInService refuses a write to a retired product, unless its tool is [Tool.OpenToRetired].
func (c *Context) checkInService(p rules.Product) error {
	if !c.needsInService {
		return nil
	}
	return c.RefuseRetired(p)
}

// RefuseRetired returns a refusal that says how to go on, or nil if p is in service.
func (c *Context) RefuseRetired(p rules.Product) error {
	const restore = "A reviewer can bring it back with Restore, on its card, or with restore_product."
	switch {
	case !p.IsRetired():
		return nil
	case p.MergedInto == "":
		return Refuse(Conflict, "%s is retired, so nothing can be sent to it or changed. %s", p.Name, restore)
	}

	survivor, err := c.Product(p.MergedInto)
	if err != nil {
		return err
	}
	const format = "%s has been merged into %s (%s), so use that product. %s"
	if c.Caller.Pipeline != "" { // a token learns no other product's name
		return Refuse(Conflict, "%s has been merged into %s, which needs a token of its own.", p.Name, p.MergedInto)
	}
	return Refuse(Conflict, format, p.Name, survivor.Product.Name, p.MergedInto, restore)
}

// needsInService reports whether the tool, and each of its forms, refuses a retired product.
func (d Definition) needsInService() bool { return d.Writes() && !d.OpenToRetired }
