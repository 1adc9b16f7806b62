package toolstest

// RefreshIndex brings the index of standings up to date, as serve does after each write.
func (f *Fixture) RefreshIndex() {
	f.tb.Helper()
	if err := f.Gate.RefreshIndex(f.tb.Context()); err != nil {
		f.tb.Fatal(err)
	}
}
