package phrase

// A Sentence is also a heading, an item of a list or a label. Start and End are its byte offsets in the text.
type Sentence struct {
	Start, End int
	IsHeading  bool
	// Stance is that of the section or the list that it is in.
	Stance Stance
}

// Sentences returns the text's sentences in order. HTML comments are in none of them.
func (t *Text) Sentences() []Sentence {
	all := make([]Sentence, len(t.sentences))
	for i, s := range t.sentences {
		all[i] = Sentence{Start: s.start, End: s.end, IsHeading: s.isHeading, Stance: s.inherited}
	}
	return all
}
