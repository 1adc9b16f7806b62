package tools

// This file reads the index of standings. index_refresh.go keeps it up to date.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
)

// IndexFormat must change whenever an [Index] would hold other bytes for the same facts and policy, so also when the
// evaluator does. No release uses another's entries; this tells apart the builds that share a name, such as "dev".
const IndexFormat = 2

// An IndexedVersion is a version with its verdict, from which an [Index] is built.
type IndexedVersion struct {
	store.ListedVersion
	Verdict rules.Verdict
}

// An Index is one part of the index of standings: a few small entries for each product, which are stored.
// It is for selecting, counting and ordering. Whatever is shown must still be loaded and evaluated.
type Index[T any] struct {
	name  string
	build func(*Context, []IndexedVersion) ([]T, error)
	code  func(*codec.Coder, *T)
}

// An IndexPart is an [Index] of any type.
type IndexPart interface {
	partName() string
	// pack writes one product's entries. It writes nothing if there are none.
	pack(*Context, []IndexedVersion, *codec.Coder) error
}

// indexParts has every [Index] in the program, by name. They are refreshed together.
var indexParts []IndexPart

// NewIndex declares a part of the index. Call it only to initialise a package's variable.
//
// build gets the versions of one product, and may query the database about that product. It must not depend on the
// caller or the zone, nor on the time except as [rules.Policy.NextChange] allows. code names each field of an entry.
func NewIndex[T any](
	name string,
	build func(*Context, []IndexedVersion) ([]T, error),
	code func(*codec.Coder, *T),
) *Index[T] {
	x := &Index[T]{name: name, build: build, code: code}
	byName := func(p IndexPart, name string) int { return strings.Compare(p.partName(), name) }
	place, isTaken := slices.BinarySearchFunc(indexParts, name, byName)
	if isTaken {
		panic("two indexes are named " + name)
	}
	indexParts = slices.Insert(indexParts, place, IndexPart(x))
	return x
}

func (x *Index[T]) partName() string { return x.name }

func (x *Index[T]) pack(c *Context, versions []IndexedVersion, to *codec.Coder) error {
	entries, err := x.build(c, versions)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		codec.List(to, &entries, x.code)
	}
	return nil
}

// Each visits the entries of every product that has any, in no order. Those of a stale product are built on the spot,
// so they are right whatever is stored. visit may keep an entry's strings, but its slices are used again.
func (x *Index[T]) Each(c *Context, visit func(productID string, entries []T)) error {
	if err := c.PreloadIndexes(x); err != nil {
		return err
	}
	var (
		from    codec.Coder
		entries []T
	)
	unpack := func(productID, packed string) error {
		from.Read(packed)
		codec.List(&from, &entries, x.code)
		if err := from.Err(); err != nil {
			return fmt.Errorf("read the %s of %s: %w", x.name, productID, err)
		}
		visit(productID, entries)
		return nil
	}

	return c.indexes[x.name].each(unpack)
}

// A loadedPart is a part of the index as one call has read it.
type loadedPart struct {
	stored []string
	// stale has the products whose stored entries are replaced by those on the page built.
	stale map[string]bool
	built string
}

func (p *loadedPart) each(visit func(productID, packed string) error) error {
	for _, page := range p.stored {
		if err := eachOnPage(page, p.stale, visit); err != nil {
			return err
		}
	}
	return eachOnPage(p.built, nil, visit)
}

// PreloadIndexes reads parts of the index together, so that [Index.Each] needs no query.
// They are kept for the rest of the call, and do not show what it writes later.
func (c *Context) PreloadIndexes(wanted ...IndexPart) error {
	isNeedless := func(p IndexPart) bool { return !slices.Contains(wanted, p) || c.indexes[p.partName()] != nil }
	parts := slices.DeleteFunc(slices.Clone(indexParts), isNeedless)
	if len(parts) == 0 {
		return nil
	}
	loaded, err := c.loadParts(c.indexBasis(), parts)
	if err != nil {
		return err
	}
	maps.Copy(loaded, c.indexes)
	c.indexes = loaded
	return nil
}

// loadParts reads the parts, by name, and builds the entries of the stale products.
func (c *Context) loadParts(basis string, parts []IndexPart) (map[string]*loadedPart, error) {
	standings, err := c.Standings(basis, Convert(parts, IndexPart.partName)...)
	if err != nil {
		return nil, err
	}

	built := make([]codec.Coder, len(parts))
	err = c.buildEntries(parts, standings.Stale, func(p builtProduct) {
		for i := range parts {
			addToPage(&built[i], p.id, p.packed[i])
		}
	})
	if err != nil {
		return nil, err
	}
	if len(standings.Stale) > 0 {
		c.staleIndex.raise()
	}

	loaded := map[string]*loadedPart{}
	stale := SetOf(standings.Stale)
	for i, part := range parts {
		name := part.partName()
		loaded[name] = &loadedPart{stored: standings.Pages[name], stale: stale, built: built[i].Take()}
	}
	return loaded, nil
}

// CodePerson names each field of a person, for an entry that has one.
func CodePerson(c *codec.Coder, p *rules.Person) {
	c.String(&p.Name)
	c.String(&p.Email)
	c.String(&p.SlackID)
	c.String(&p.Account)
}

// SetOf returns a set of the items.
func SetOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// indexBasis says what stored entries must have been built with.
func (s Settings) indexBasis() string {
	return fmt.Sprint(s.Release, " ", IndexFormat, " ", s.Policy.Digest, " ", Convert(indexParts, IndexPart.partName))
}

// A builtProduct has one product's entries.
type builtProduct struct {
	id string
	// packed has those of each part that was asked for. It is used again for the next product.
	packed []string
	valid  store.Validity
}

// buildEntries evaluates the products, and visits the entries of each.
func (c *Context) buildEntries(parts []IndexPart, productIDs []string, visit func(builtProduct)) error {
	builder := &Context{Tx: c.Tx, Settings: c.Settings, Caller: System("index")}
	packed := make([]string, len(parts))
	var (
		to       codec.Coder
		versions []IndexedVersion
	)
	return c.EachProduct(productIDs, func(listed []store.ListedVersion) error {
		versions = versions[:0]
		for _, v := range listed {
			versions = append(versions, IndexedVersion{ListedVersion: v, Verdict: c.Policy.Evaluate(v.Facts, c.Now)})
		}
		for i, part := range parts {
			if err := part.pack(builder, versions, &to); err != nil {
				return err
			}
			packed[i] = to.Take()
		}
		visit(builtProduct{id: listed[0].Product.ID, packed: packed, valid: c.validityOf(versions)})
		return nil
	})
}

// validityOf returns the time in which a product's entries are good. It does not reach into the past, for which another
// replica's clock may ask, unless the product has nothing that is dated.
func (c *Context) validityOf(versions []IndexedVersion) store.Validity {
	var valid store.Validity
	for _, v := range versions {
		if v.Assessment != nil || len(v.Tests) > 0 {
			valid.From = c.Now
		}
		next := c.Policy.NextChange(v.Facts, v.Verdict, c.Now)
		if !next.IsZero() && (valid.Until.IsZero() || next.Before(valid.Until)) {
			valid.Until = next
		}
	}
	return valid
}

// addToPage adds a product's packed entries to a page, if it has any.
func addToPage(page *codec.Coder, productID, packed string) {
	if packed != "" {
		page.String(&productID)
		page.String(&packed)
	}
}

// eachOnPage visits the packed entries of each product on a page, except those to skip.
func eachOnPage(page string, skip map[string]bool, visit func(productID, packed string) error) error {
	var (
		from              codec.Coder
		productID, packed string
	)
	from.Read(page)
	for from.More() {
		from.String(&productID)
		from.String(&packed)
		if skip[productID] || from.Err() != nil {
			continue
		}
		if err := visit(productID, packed); err != nil {
			return err
		}
	}
	return from.Err()
}
