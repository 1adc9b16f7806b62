package question

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store/nameindex"
)

// pieceLength is in bytes.
const pieceLength = 3

// The scores of a name whose id the text has, and of one of which it has only the initials.
const (
	idScore       = 1 << 20
	initialsScore = 1
)

// A Sieve picks, from a large portfolio, the names that a text may mention.
type Sieve struct {
	// pieces are the text's words, and their starts and ends. A word with one typo still has one of them.
	pieces []string
	// byStart has the pieces under their first bytes, up to pieceLength of them.
	byStart map[string][]string
	// ids are what may be an id, by [nameindex.FoldCase].
	ids map[string][]string
}

// NewSieve returns the sieve for a text.
func NewSieve(text string) Sieve {
	s := Sieve{byStart: map[string][]string{}, ids: map[string][]string{}}
	q := Question{Words: Split(text)}
	for at, word := range q.Words {
		s.addID(word.chunk)
		s.addID(numberedIDAt(q, at).Name)
		s.pieces = append(s.pieces, word.Text, startOf(word.Text), word.Text[max(0, len(word.Text)-pieceLength):])
	}
	slices.Sort(s.pieces)
	s.pieces = slices.Compact(s.pieces)
	for _, piece := range s.pieces {
		s.byStart[startOf(piece)] = append(s.byStart[startOf(piece)], piece)
	}
	return s
}

func startOf(text string) string { return text[:min(len(text), pieceLength)] }

func (s Sieve) addID(typed string) {
	if typed != "" {
		key := nameindex.FoldCase(typed)
		s.ids[key] = append(s.ids[key], typed)
	}
}

// Score is higher the more of a name the text has, and highest if it has the id. It is 0 if the text has none of it.
func (s Sieve) Score(id, name string) int {
	isID := func(typed string) bool { return strings.EqualFold(typed, id) }
	if slices.ContainsFunc(s.ids[nameindex.FoldCase(id)], isID) {
		return idScore
	}
	name = strings.ToLower(name)
	letters := s.lettersIn(name)
	if letters == 0 && slices.Contains(s.pieces, spell.Abbreviation(name)) {
		return initialsScore
	}
	return scoreOf(letters, len(name))
}

// lettersIn adds up the lengths of the pieces that a name contains.
func (s Sieve) lettersIn(name string) int {
	letters := 0
	for at := range len(name) {
		for end := at + 1; end <= min(at+pieceLength, len(name)); end++ {
			for _, piece := range s.byStart[name[at:end]] {
				if strings.Index(name, piece) == at {
					letters += len(piece)
				}
			}
		}
	}
	return letters
}

func scoreOf(letters, nameLength int) int { return 1000 * letters * letters / (nameLength + 1) }

// Products returns the search for the products with the highest scores.
func (s Sieve) Products(limit int) *nameindex.Ranking[nameindex.Product] {
	return &nameindex.Ranking[nameindex.Product]{
		Table: nameindex.Products,
		Limit: limit,
		Score: func(p nameindex.Product) int { return s.Score(p.ID, p.Name) },
		Bound: func(ix *nameindex.Index, ceilings nameindex.Ceilings) {
			s.boundName(ix, nameindex.ProductName, ceilings)
			s.boundID(ix, nameindex.ProductID, ceilings)
		},
	}
}

// Owners returns the search for the owners with the highest scores.
func (s Sieve) Owners(limit int) *nameindex.Ranking[rules.Person] {
	return &nameindex.Ranking[rules.Person]{
		Table: nameindex.Owners,
		Limit: limit,
		Score: func(p rules.Person) int { return s.Score(p.ID(), p.Name) },
		Bound: func(ix *nameindex.Index, ceilings nameindex.Ceilings) {
			s.boundName(ix, nameindex.OwnerName, ceilings)
			s.boundID(ix, nameindex.OwnerID, ceilings)
		},
	}
}

// Labels returns the search for the labels with the highest scores, of their name and their value together.
func (s Sieve) Labels(limit int) *nameindex.Ranking[rules.Label] {
	return &nameindex.Ranking[rules.Label]{
		Table: nameindex.Labels,
		Limit: limit,
		Score: func(l rules.Label) int { return s.Score("", l.Name) + s.Score("", l.Value) },
		Bound: func(ix *nameindex.Index, ceilings nameindex.Ceilings) {
			ofValues := slices.Clone(ceilings)
			s.boundName(ix, nameindex.LabelName, ceilings)
			s.boundName(ix, nameindex.LabelValue, ofValues)
			for row, ceiling := range ofValues {
				ceilings[row] += ceiling
			}
		},
	}
}

// boundName sets ceilings, which must be 0, to the most that the names of a column can score.
func (s Sieve) boundName(ix *nameindex.Index, names nameindex.Column, ceilings nameindex.Ceilings) {
	letters := ceilings
	for _, piece := range s.pieces {
		for _, row := range ix.Containing(names, piece) {
			letters[row] += len(piece)
		}
	}
	for row, length := range ix.Lengths(names) {
		if letters[row] > 0 {
			ceilings[row] = scoreOf(letters[row], int(length))
		}
	}
	for _, piece := range s.pieces {
		ceilings.Raise(ix.Equal(names.Initials(), piece), initialsScore)
	}
}

func (s Sieve) boundID(ix *nameindex.Index, ids nameindex.Column, ceilings nameindex.Ceilings) {
	for key := range s.ids {
		ceilings.Raise(ix.Equal(ids, key), idScore)
	}
}
