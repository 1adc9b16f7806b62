package store

import "prodsec/rules"

// A personColumn reads a person from JSON. Few people fill many rows, so a transaction decodes each only once.
type personColumn struct {
	known  *memo[rules.Person]
	person *rules.Person
}

func (tx *Tx) asPerson(p *rules.Person) personColumn {
	return personColumn{known: &tx.known.people, person: p}
}

func (c personColumn) Scan(src any) error {
	text, isText := src.(string)
	if !isText || text == "{}" {
		*c.person = rules.Person{}
		return nil
	}
	if person, ok := c.known.get(text); ok {
		*c.person = person
		return nil
	}
	if err := asJSON(c.person).Scan(src); err != nil {
		return err
	}
	c.known.keep(text, *c.person)
	return nil
}
