package card

// A Clearance says how near a product is to its sign-off. It limits the marks that its cards may begin with.
type Clearance int

// The levels of clearance.
const (
	// NotClear means that something blocks, or that the result does not say.
	NotClear Clearance = iota
	// UnderWay means that nothing blocks, but some testing or evidence is still to come.
	UnderWay
	AllClear
)

// Leading returns the mark that may begin a card about a product. People read green as "it can ship", and stop reading.
// So a tick needs AllClear, and the green of READY needs nothing to block.
func (c Clearance) Leading(mark Mark) Mark {
	switch {
	case mark == Done && c < AllClear:
		return None
	case mark == Go && c == NotClear:
		return Warning
	default:
		return mark
	}
}

// LedBy applies [Clearance.Leading] to the card's own mark, and to the lines before its first heading.
func (c Card) LedBy(clearance Clearance) Card {
	c.Mark = clearance.Leading(c.Mark)
	for _, section := range c.Sections {
		if section.Heading != "" {
			break
		}
		for i := range section.Lines {
			section.Lines[i].Mark = clearance.Leading(section.Lines[i].Mark)
		}
	}
	return c
}
