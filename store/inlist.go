package store

// batchSize is how many values [inList] takes.
const batchSize = 32

var batchPlaceholders = placeholders(0, batchSize)

// inList returns the right side of an IN, and its arguments. It pads a batch with
// NULLs, so that each statement is prepared in only two forms.
func inList(ids []any) (placeholders string, args []any) {
	if len(ids) == 1 {
		return "($1)", ids
	}
	return batchPlaceholders, append(ids, make([]any, batchSize-len(ids))...)
}
