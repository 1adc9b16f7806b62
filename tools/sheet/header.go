package sheet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Ignore is the field, in [Options.Map], of a column that is to be left out.
const Ignore = "-"

// headerSearchRows is how many rows, not counting empty ones, are searched for the header.
const headerSearchRows = 50

// A schema knows which field a header stands for.
type schema struct {
	names    []string          // of all fields
	keys     []string          // of the key fields
	known    map[string]string // field by folded name or alias
	fallback map[string]bool   // the folded fallbacks
	mapped   map[string]string // field by folded header, as the user gave it
	columns  []string          // the headers that the user mapped, as typed
	prefix   string            // see [Options.Prefix]
}

func newSchema(opt Options) (*schema, error) {
	fields, mapping := opt.Fields, opt.Map
	s := &schema{
		prefix:   opt.Prefix,
		known:    map[string]string{},
		fallback: map[string]bool{},
		mapped:   map[string]string{},
		columns:  slices.Sorted(maps.Keys(mapping)),
	}
	for _, f := range fields {
		s.names = append(s.names, f.Name)
		if f.Key {
			s.keys = append(s.keys, f.Name)
		}
		for _, alias := range f.Fallbacks {
			s.fallback[Fold(alias)] = true
		}
		for _, alias := range slices.Concat(f.Aliases, f.Fallbacks) {
			if folded := Fold(alias); s.known[folded] == "" {
				s.known[folded] = f.Name
			}
		}
	}
	for _, name := range s.names { // last, so that a name wins over another field's alias
		s.known[Fold(name)] = name
	}

	for _, column := range s.columns {
		if err := s.mapColumn(column, mapping[column]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// mapColumn records one --map COLUMN=TARGET. The target is a field's name or alias, or Ignore.
func (s *schema) mapColumn(column, target string) error {
	field := Ignore
	if target != Ignore {
		field = cmp.Or(s.prefixed(target), s.known[Fold(target)])
	}
	if field == "" {
		names := strings.Join(s.names, ", ")
		if s.prefix != "" {
			names += ", " + s.prefix + "NAME"
		}
		return fmt.Errorf("--map names no field %q; the fields are %s, and %s ignores a column", target, names, Ignore)
	}

	if other, ok := s.mapped[Fold(column)]; ok && other != field {
		return fmt.Errorf("--map gives the column %q two fields, %s and %s", column, other, field)
	}
	s.mapped[Fold(column)] = field
	return nil
}

// field returns the field for a header, which may be Ignore, or else "".
func (s *schema) field(header string) string {
	folded := Fold(header)
	if field, ok := s.mapped[folded]; ok {
		return field
	}
	return cmp.Or(s.prefixed(header), s.known[folded])
}

// prefixed returns the field for a text that has the prefix and a name, or else "".
func (s *schema) prefixed(text string) string {
	n := len(s.prefix)
	if n == 0 || len(text) <= n || !strings.EqualFold(text[:n], s.prefix) {
		return ""
	}
	return s.prefix + Clean(text[n:])
}

// A header is the row that is most likely to name the columns.
type header struct {
	Row
	index  int  // among the rows searched
	score  int  // how many different fields it names
	hasKey bool // one of them is a key
}

// isBetterThan reports whether h is more likely to be the header. If the scores
// are equal, a row of several cells wins over a single title.
func (h header) isBetterThan(other header) bool {
	if h.score != other.score {
		return h.score > other.score
	}
	return len(h.Filled()) > 1 && len(other.Filled()) <= 1
}

// isConvincing reports whether h has a key and another field, and most of its cells are fields.
func (h header) isConvincing() bool {
	return h.hasKey && h.score > 1 && 2*h.score > len(h.Filled())
}

// findHeader returns the row near the top that names the most fields. It stops
// after a convincing header. Otherwise a second table with more columns would
// turn the first into title rows.
func (s *schema) findHeader(rows []Row) header {
	var best header
	for i, row := range rows[:min(len(rows), headerSearchRows)] {
		h := s.scoreHeader(row, i)
		switch {
		case i == 0 || h.isBetterThan(best):
			best = h
		case best.isConvincing():
			return best
		}
	}
	return best
}

func (s *schema) scoreHeader(row Row, index int) header {
	h := header{Row: row, index: index}
	seen := map[string]bool{}
	for _, cell := range row.Cells {
		field := s.field(cell)
		if field == "" || seen[field] {
			continue
		}

		seen[field] = true
		h.score++
		if slices.Contains(s.keys, field) {
			h.hasKey = true
		}
	}
	return h
}

// below returns the rows after the header. It takes the rows that were given to findHeader.
func (h header) below(rows []Row) []Row {
	return rows[min(h.index+1, len(rows)):]
}
