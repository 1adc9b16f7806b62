package nameindex

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/store/codec"
)

// A Product is a product, retired or not, with its current version.
type Product struct{ ID, Name, Version string }

// A Table is one kind of row.
type Table[T any] struct {
	number uint32
	// first is any one of its columns. They all have a cell for each row.
	first Column
	code  func(*codec.Coder, *T)
	// identity is the same for a row before and after a change.
	identity func(T) string
	// label is the text by which rows are ordered.
	label func(T) string
	// order is the number of an [orderPart], or 0 for the order in which the rows are stored.
	order int64
}

var (
	// Products are in the order of their ids.
	Products = Table[Product]{
		number:   0,
		first:    ProductName,
		code:     func(c *codec.Coder, p *Product) { codeTexts(c, &p.ID, &p.Name, &p.Version) },
		identity: func(p Product) string { return p.ID },
		label:    func(p Product) string { return p.ID },
	}
	// ListedProducts are [Products] in the order of the store's lists, in which an id's letter case does not count.
	ListedProducts = Table[Product]{
		number:   Products.number,
		first:    Products.first,
		code:     Products.code,
		identity: Products.identity,
		label:    func(p Product) string { return rules.Fold(p.ID) },
		order:    orderPart.number(Products.number),
	}
	// Owners are those who own a product in service.
	Owners = Table[rules.Person]{
		number:   1,
		first:    OwnerName,
		code:     func(c *codec.Coder, p *rules.Person) { codeTexts(c, &p.Name, &p.Email, &p.SlackID) },
		identity: func(p rules.Person) string { return p.Email + "\n" + p.SlackID },
		label:    rules.Person.ID,
	}
	// Labels are those that a product has now.
	Labels = Table[rules.Label]{
		number:   2,
		first:    LabelName,
		code:     func(c *codec.Coder, l *rules.Label) { codeTexts(c, &l.Name, &l.Value) },
		identity: func(l rules.Label) string { return l.Name + "\n" + l.Value },
		label:    rules.Label.String,
	}
)

// Compare gives the table's order, in which PROD-999 comes before PROD-1000.
func (t Table[T]) Compare(a, b T) int {
	if order := t.compareLabels(t.label(a), t.label(b)); order != 0 {
		return order
	}
	return strings.Compare(t.identity(a), t.identity(b))
}

func (t Table[T]) compareLabels(a, b string) int {
	length := len(a) - len(b)
	if t.order != 0 {
		length = utf8.RuneCountInString(a) - utf8.RuneCountInString(b) // as SQL counts
	}
	return cmp.Or(length, strings.Compare(a, b))
}

// blockSize is the number of rows in a [blockPart].
const blockSize = 32

func (t Table[T]) block(n int) int64 { return blockPart.number(t.number<<rowBits | uint32(n)) }

func (t Table[T]) encode(rows []T) []byte { return encode(rows, t.code) }

// read appends the rows of a part to rows.
func (t Table[T]) read(ix *Index, number int64, rows []T) []T {
	return decode(ix, number, rows, t.code)
}

func encode[T any](items []T, code func(*codec.Coder, *T)) []byte {
	var c codec.Coder
	for i := range items {
		code(&c, &items[i])
	}
	return []byte(c.Take())
}

// decode appends the items of a part to items.
func decode[T any](ix *Index, number int64, items []T, code func(*codec.Coder, *T)) []T {
	var (
		c    codec.Coder
		item T
	)
	for c.Read(string(ix.part(number))); c.More(); {
		code(&c, &item)
		items = append(items, item)
	}
	ix.fail(c.Err())
	return items
}

func codeTexts(c *codec.Coder, texts ...*string) {
	for _, text := range texts {
		c.String(text)
	}
}
