package rules_test

import (
	"testing"

	"prodsec/rules"
)

func TestSpellingsOfALabel(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Tier=1", " tier = 1 ", true},
		{"Tier=1", "Tier=1.00", true},
		{"Tier=1", "Tier=１", true},
		{"Business unit=Retail Banking", "business_unit=retailbanking", true},
		{"Unit=Café", "Unit=CAFE\u0301", true},
		{"Tier=1", "Tier=10", false},
		{"Tier=1.1", "Tier=1.10", false},
		{"Users=<5", "Users=>5", false},
		{"Grade=A", "Grade=A-", false},
	} {
		a, err := rules.ParseLabel(c.a)
		if err != nil {
			t.Fatal(err)
		}
		b, err := rules.ParseLabel(c.b)
		if err != nil {
			t.Fatal(err)
		}
		if a.Is(b) != c.same {
			t.Errorf("%s is %s: got %t", a, b, !c.same)
		}
	}
}
