package store

// Into makes a step for [Tx.Together] that keeps what read returns.
func Into[T any](result *T, read func() (T, error)) func() error {
	return func() (err error) {
		*result, err = read()
		return err
	}
}

// Gather reads something for each item, as steps of [Tx.Together]. The results are in the items' order, and never nil.
func Gather[Item, Result any](tx *Tx, items []Item, read func(Item) (Result, error)) ([]Result, error) {
	results := make([]Result, len(items))
	steps := make([]func() error, len(items))
	for i, item := range items {
		steps[i] = Into(&results[i], func() (Result, error) { return read(item) })
	}
	if err := tx.Together(steps...); err != nil {
		return nil, err
	}
	return results, nil
}

// loadInto is [Into] for a function of one argument.
func loadInto[A, T any](result *T, load func(A) (T, error), arg A) func() error {
	return Into(result, func() (T, error) { return load(arg) })
}
