package nameindex

import (
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
)

// A Column is one text of each row of a table, in lower case. A cell is one row's text.
type Column uint32

// The columns. A name's is followed by that of its initials.
const (
	ProductID Column = 2 * iota
	ProductName
	OwnerID
	OwnerName
	LabelName
	LabelValue
)

// Initials returns the column that has the [spell.Abbreviation] of each name of c.
func (c Column) Initials() Column { return c + 1 }

// rowBits is the size of a row's number. A cell's number has its column above that.
const rowBits = 28

func (c Column) cell(row int) uint32 { return uint32(c)<<rowBits | uint32(row) }

// maxGram is the length in bytes of the longest run of text that has a list of its own.
const maxGram = 3

// gram numbers a run of up to [maxGram] bytes.
func gram(text string) uint32 {
	n := uint32(1)
	for i := range len(text) {
		n = n<<8 | uint32(text[i])
	}
	return n
}

// FoldCase is the same for two texts if [strings.EqualFold] holds. The columns of ids have this form.
func FoldCase(text string) string { return strings.ToLower(strings.ToUpper(text)) }

// Lengths has a number for each row, which is at most the length of its cell in bytes.
func (ix *Index) Lengths(c Column) []byte { return ix.part(lengthsPart.number(uint32(c))) }

// Rows are the numbers of some rows. Those that an [Index] returns are valid until it is next used.
type Rows = []uint32

// Containing returns every row whose cell contains text, and a few others. A cell has a space on each side.
func (ix *Index) Containing(c Column, text string) Rows { return ix.rows(c, ix.containing(text)) }

// Equal returns every row whose cell is text, and a few others.
func (ix *Index) Equal(c Column, text string) Rows {
	sought := text
	if len(text) < maxGram { // very many cells contain it
		sought = " " + text + " "
	}
	lengths := ix.Lengths(c)
	return slices.DeleteFunc(ix.Containing(c, sought), func(row uint32) bool { return int(lengths[row]) > len(text) })
}

// containing returns the cells of any column that may contain text. The caller must not change them.
func (ix *Index) containing(text string) *roaring.Bitmap {
	if len(text) <= maxGram {
		return ix.list(gramPart.number(gram(text)))
	}
	if cells, ok := ix.holders[text]; ok {
		return cells
	}

	// The runs overlap by one byte. More of them would rule out little more.
	var lists []*roaring.Bitmap
	isWhole := ix.try(func() {
		for start := 0; start+maxGram < len(text); start += maxGram - 1 {
			lists = append(lists, ix.containing(text[start:start+maxGram]))
		}
		lists = append(lists, ix.containing(text[len(text)-maxGram:]))
	})
	if !isWhole {
		return roaring.New()
	}
	ix.holders[text] = roaring.FastAnd(lists...)
	return ix.holders[text]
}

// cells returns all the cells of a column. The caller must not change them.
func (ix *Index) cells(c Column) *roaring.Bitmap {
	count := len(ix.Lengths(c))
	if count == 0 {
		return roaring.New()
	}
	if ix.columns[c] == nil {
		ix.columns[c] = roaring.New()
		ix.columns[c].AddRange(uint64(c.cell(0)), uint64(c.cell(count)))
	}
	return ix.columns[c]
}

// rows returns the rows whose cell of a column is among cells.
func (ix *Index) rows(c Column, cells *roaring.Bitmap) Rows {
	all := ix.cells(c)
	if !cells.Intersects(all) {
		return nil
	}
	found := roaring.And(cells, all)
	count := int(found.GetCardinality())
	ix.found = slices.Grow(ix.found[:0], count)[:count]
	found.ToExistingArray(&ix.found)
	for i := range ix.found {
		ix.found[i] -= c.cell(0)
	}
	return ix.found
}
