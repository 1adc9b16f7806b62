package store

import (
	"testing"

	"prodsec/rules"
)

func TestConditionsLeaveNoPreparedStatements(t *testing.T) {
	err := open(t).Read(t.Context(), func(tx *Tx) error {
		before := tx.connection.prepared()
		for n := 1; n < 5; n++ {
			list := ProductList(AssigneeIn(make([]rules.Person, n)).Not())
			if _, _, err := tx.LoadPage(list, Page{Limit: 1}); err != nil {
				return err
			}
			if err := tx.LoadEach(list, func(rules.Facts) {}); err != nil {
				return err
			}
		}
		if after := tx.connection.prepared(); after != before {
			t.Errorf("the connection kept %d statements", after-before)
		}
		return nil
	})
	must(t, err)
}
