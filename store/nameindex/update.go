package nameindex

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"prodsec/store/codec"
)

// MaxChanges is how many rows of a table can change before the index must be built again.
const MaxChanges = 500

// ErrFull is returned when more than [MaxChanges] rows of a table have changed.
var ErrFull = errors.New("too many names have changed")

// changes are what has happened to a table since it was built.
type changes[T any] struct {
	// stale has the identities of the rows that may have changed, and rows has those of them that still exist.
	stale map[string]bool
	rows  []T
}

func (t Table[T]) readChanges(ix *Index) changes[T] {
	c := changes[T]{stale: map[string]bool{}, rows: t.read(ix, changedPart.number(t.number), nil)}
	for _, identity := range decode(ix, stalePart.number(t.number), nil, (*codec.Coder).String) {
		c.stale[identity] = true
	}
	return c
}

// LoadChanges loads what [Index.Update] needs, for a caller that has other queries to send with that.
func (ix *Index) LoadChanges() error { return ix.Run(&update{}) }

// Update returns the parts to replace, so that the index has the current rows and lacks any other of the former ones.
func (ix *Index) Update(former, current Contents) ([]Part, error) {
	u := update{former: former, current: current}
	if err := ix.Run(&u); err != nil {
		return nil, err
	}
	if u.isFull {
		return nil, ErrFull
	}
	isSame := func(p Part) bool { return bytes.Equal(p.Content, ix.parts[p.Number]) }
	return slices.DeleteFunc(u.parts, isSame), nil
}

type update struct {
	former, current Contents
	parts           []Part
	isFull          bool
}

func (u *update) advance(ix *Index) {
	u.parts = nil
	Products.update(ix, u, u.former.Products, u.current.Products)
	kinds.update(ix, u, u.former.Kinds, u.current.Kinds)
	Owners.update(ix, u, u.former.Owners, u.current.Owners)
	Labels.update(ix, u, u.former.Labels, u.current.Labels)
}

func (t Table[T]) update(ix *Index, u *update, former, current []T) {
	touched := map[string]bool{}
	for _, row := range slices.Concat(former, current) {
		touched[t.identity(row)] = true
	}
	c := t.readChanges(ix)
	maps.Copy(c.stale, touched)
	u.isFull = u.isFull || len(c.stale) > MaxChanges

	byIdentity := map[string]T{}
	for _, row := range c.rows {
		if identity := t.identity(row); !touched[identity] {
			byIdentity[identity] = row
		}
	}
	for _, row := range current {
		byIdentity[t.identity(row)] = row
	}

	var rows []T
	stale := slices.Sorted(maps.Keys(c.stale))
	for _, identity := range stale {
		if row, exists := byIdentity[identity]; exists {
			rows = append(rows, row)
		}
	}
	u.parts = append(u.parts,
		Part{stalePart.number(t.number), encode(stale, (*codec.Coder).String)},
		Part{changedPart.number(t.number), t.encode(rows)},
	)
}
