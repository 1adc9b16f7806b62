package card

// A Clearance says how far a result shows a product's way to sign-off to be free.
type Clearance int

const (
	// blocked is also for a result that does not say, since not knowing is not clear.
	NotClear Clearance = iota
	// underWay means that nothing blocks, but some testing or evidence is still to come.
	UnderWay
	AllClear
)

// Leading gives the mark that may lead a card about a product. People take green for "it can ship"
// without reading on, so a tick needs the way to be all clear, and READY's green needs it not to be blocked.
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

// LedBy holds the card's own mark, and those of the lines that it opens with, to the clearance.
func (c Card) LedBy(way Clearance) Card {
	c.Mark = way.Leading(c.Mark)
	for _, section := range c.Sections {
		if section.Heading != "" {
			break
		}
		for i := range section.Lines {
			section.Lines[i].Mark = way.Leading(section.Lines[i].Mark)
		}
	}
	return c
}
