package nameindex

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store/codec"
)

// Contents are the rows of the tables, in any order.
type Contents struct {
	Products []Product
	Kinds    []Kind
	Owners   []rules.Person
	Labels   []rules.Label
}

// Build returns all the parts of an index, in the order of their numbers.
func Build(c Contents) ([]Part, error) {
	b := builder{lists: map[int64]*list{}}

	products := Products.store(&b, c.Products)
	ListedProducts.storeOrder(&b, products)
	b.addIDs(ProductID, textsOf(products, func(p Product) string { return p.ID }))
	b.addNames(ProductName, textsOf(products, func(p Product) string { return p.Name }))

	owners := Owners.store(&b, c.Owners)
	b.addIDs(OwnerID, textsOf(owners, rules.Person.ID))
	b.addNames(OwnerName, textsOf(owners, func(p rules.Person) string { return p.Name }))

	labels := Labels.store(&b, c.Labels)
	b.addNames(LabelName, textsOf(labels, func(l rules.Label) string { return l.Name }))
	b.addNames(LabelValue, textsOf(labels, func(l rules.Label) string { return l.Value }))

	b.add(kinds.block(0), kinds.encode(condense(c.Kinds)))
	return b.finish()
}

func textsOf[T any](rows []T, text func(T) string) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = text(row)
	}
	return texts
}

type builder struct {
	parts []Part
	lists map[int64]*list
}

// A list gathers cells, in their order.
type list struct {
	cells *roaring.Bitmap
	// waiting are not yet in cells. It is faster to add many at once.
	waiting []uint32
}

func (b *builder) add(number int64, content []byte) {
	if len(content) > 0 {
		b.parts = append(b.parts, Part{number, content})
	}
}

// store adds the blocks of a table, and returns its rows in their order.
func (t Table[T]) store(b *builder, rows []T) []T {
	sorted := make([]T, len(rows))
	for place, row := range t.sort(rows) {
		sorted[place] = rows[row]
	}
	for start := 0; start < len(sorted); start += blockSize {
		b.add(t.block(start/blockSize), t.encode(sorted[start:min(start+blockSize, len(sorted))]))
	}
	return sorted
}

func (t Table[T]) storeOrder(b *builder, rows []T) {
	if order := t.sort(rows); !slices.IsSorted(order) {
		b.add(t.order, encode(order, (*codec.Coder).Int))
	}
}

// sort returns the positions of the rows, in the table's order.
func (t Table[T]) sort(rows []T) []int {
	labels := textsOf(rows, t.label)
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if labels[i] == labels[j] {
			return t.Compare(rows[i], rows[j])
		}
		return t.compareLabels(labels[i], labels[j])
	})
	return order
}

func (b *builder) addIDs(c Column, ids []string) {
	b.addColumn(c, ids, func(id string) (string, string) { return strings.ToLower(id), FoldCase(id) })
}

func (b *builder) addNames(c Column, names []string) {
	b.addColumn(c, names, func(name string) (string, string) { return strings.ToLower(name), rules.Fold(name) })
	b.addColumn(c.Initials(), names, func(name string) (string, string) {
		initials := spell.Abbreviation(name)
		return initials, initials
	})
}

// addColumn indexes each text in two spellings, which are nearly always the same.
func (b *builder) addColumn(c Column, texts []string, spellings func(string) (string, string)) {
	lengths := make([]byte, len(texts))
	for row, text := range texts {
		first, second := spellings(text)
		lengths[row] = byte(min(len(first), len(second), math.MaxUint8))
		b.addGrams(c.cell(row), first)
		if second != first {
			b.addGrams(c.cell(row), second)
		}
		if c == ProductID || c == ProductName {
			b.addKeys(c.cell(row), text)
		}
	}
	b.add(lengthsPart.number(uint32(c)), lengths)
}

func (b *builder) addGrams(cell uint32, text string) {
	if text == "" {
		return
	}
	text = " " + text + " "
	for start := range len(text) {
		for end := start + 1; end <= min(start+maxGram, len(text)); end++ {
			b.addCell(gramPart.number(gram(text[start:end])), cell)
		}
	}
}

func (b *builder) addKeys(cell uint32, text string) {
	for _, key := range keysOf(text) {
		for _, number := range keyParts(key) {
			b.addCell(number, cell)
		}
	}
}

func (b *builder) addCell(number int64, cell uint32) {
	l := b.lists[number]
	if l == nil {
		l = &list{cells: roaring.New()}
		b.lists[number] = l
	}
	if len(l.waiting) > 0 && l.waiting[len(l.waiting)-1] == cell {
		return
	}
	const maxWaiting = 256
	if len(l.waiting) == maxWaiting {
		l.cells.AddMany(l.waiting)
		l.waiting = l.waiting[:0]
	}
	l.waiting = append(l.waiting, cell)
}

func (b *builder) finish() ([]Part, error) {
	for number, l := range b.lists {
		l.cells.AddMany(l.waiting)
		l.cells.RunOptimize()
		content, err := l.cells.ToBytes()
		if err != nil {
			return nil, err
		}
		b.add(number, content)
	}
	slices.SortFunc(b.parts, func(a, b Part) int { return cmp.Compare(a.Number, b.Number) })
	return b.parts, nil
}
