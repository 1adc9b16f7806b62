package toolstest

import "prodsec/store"

// DuringWrite runs fn while the write lock is held. If fn needed that lock, it would never return.
func (f *Fixture) DuringWrite(fn func()) {
	f.tb.Helper()
	err := f.DB.Write(f.tb.Context(), func(*store.Tx) error {
		fn()
		return nil
	})
	if err != nil {
		f.tb.Fatal(err)
	}
}
