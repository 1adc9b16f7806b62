package store

import (
	"errors"
	"slices"
	"testing"
)

func TestUndoOnErrorKeepsTheOtherSteps(t *testing.T) {
	f := open(t)
	failure := errors.New("bad step")
	must(t, f.Write(t.Context(), func(tx *Tx) error {
		for name, outcome := range map[string]error{"first": nil, "bad": failure, "last": nil} {
			err := tx.UndoOnError(func() error {
				must(t, tx.SetLastSlot(name, tx.Now))
				return outcome
			})
			if !errors.Is(err, outcome) {
				t.Errorf("step %s returned %v", name, err)
			}
		}
		return nil
	}))
	kept := readColumn[string](t, f.DB, `SELECT name FROM schedules ORDER BY name`)
	if !slices.Equal(kept, []string{"first", "last"}) {
		t.Errorf("kept %v", kept)
	}
}
