package store

// ForEach calls work for each item.
func ForEach[T any](tx *Tx, items []T, work func(T) error) error {
	for _, item := range items {
		if err := work(item); err != nil {
			return err
		}
	}
	return nil
}
