package tools

// IndexEntries returns every packed entry of the index, by its product's id and its part's name. With rebuild, they
// are all built again from the facts. A test compares the two.
func (c *Context) IndexEntries(rebuild bool) (map[string]string, error) {
	basis := c.indexBasis()
	if rebuild {
		basis = "none"
	}
	loaded, err := c.loadParts(basis, indexParts)
	if err != nil {
		return nil, err
	}

	entries := map[string]string{}
	for name, part := range loaded {
		err := part.each(func(productID, packed string) error {
			entries[productID+" "+name] += packed
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
