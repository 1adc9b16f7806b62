package nameindex

import (
	"iter"

	"github.com/RoaringBitmap/roaring/v2"
)

// Near yields every row whose cell has a run that is at most maxEdits from text, and others. With each row it yields a
// number that is at most those edits. An edit adds, removes or replaces one character.
//
// Each run of text that a cell lacks must have been edited, and runs that do not overlap need an edit each. So it
// counts the most such runs.
func (ix *Index) Near(c Column, text string, maxEdits int) iter.Seq2[int, int] {
	within := ix.within(c, text, maxEdits)
	return func(yield func(row, edits int) bool) {
		nearer := roaring.New()
		for edits, cells := range within {
			for _, row := range ix.rows(c, roaring.AndNot(cells, nearer)) {
				if !yield(int(row), edits) {
					return
				}
			}
			nearer = cells
		}
	}
}

// within returns, for each number up to maxEdits, the cells that lack at most so many separate runs of text.
func (ix *Index) within(c Column, text string, maxEdits int) []*roaring.Bitmap {
	all := ix.cells(c)
	var starts []int // of the characters, and then the end
	for at := range text {
		starts = append(starts, at)
	}
	starts = append(starts, len(text))

	// upTo[n][edits] is the result for the first n characters.
	upTo := make([][]*roaring.Bitmap, len(starts))
	for range maxEdits + 1 {
		upTo[0] = append(upTo[0], all)
	}
	for n := 1; n < len(starts); n++ {
		for edits, before := range upTo[n-1] {
			cells := before
			for from := max(0, n-maxGram); from < n; from++ {
				lacking := roaring.AndNot(cells, ix.containing(text[starts[from]:starts[n]]))
				if edits > 0 {
					lacking.AndNot(upTo[from][edits-1]) // they have an edit to spare
				}
				if !lacking.IsEmpty() {
					cells = roaring.AndNot(cells, lacking)
				}
			}
			upTo[n] = append(upTo[n], cells)
		}
	}
	return upTo[len(upTo)-1]
}
