package rules

import "testing"

func TestNameKey(t *testing.T) {
	// The names in one group belong to one product, and those in different groups do not.
	products := [][]string{
		{
			"Tax Engine",
			"tax-engine",
			"TAX_ENGINE",
			"TaxEngine",
			" tax  engine. ",
			"Tax–Engine™",
			"Ｔａｘ　Ｅｎｇｉｎｅ",
			"tax | engine",
		},
		{"C SDK", "c-sdk"},
		{"C++ SDK", "c++-sdk"},
		{"C# SDK", "c#sdk"},
		{"Gate 1.10", "gate-1-10"},
		{"Gate 11.0"},
		{"Gate 110", "Gate #110", "gate#110"},
		{"Play"},
		{"Play+", "play +"},
		{"Café", "cafe\u0301"},
		{"Cafe"},
		{"Straße", "STRASSE"},
		{"Учёт налогов", "учёт-налогов"},
		{"Учёт платежей"},
		{"İzmir", "izmir"},
		{"ΟΔΟΣ", "οδος"},
		{"税务引擎", "税务・引擎"},
		{"支付引擎"},
		{"कर"},
		{"कार"},
		{"Launch 🚀"},
		{"Launch ❤️", "launch❤"},
		{"???"},
		{"!!!"},
	}
	owner := map[string]string{}
	for _, names := range products {
		key := NameKey(names[0])
		if other, taken := owner[key]; taken {
			t.Errorf("%q and %q are one", other, names[0])
		}
		owner[key] = names[0]
		for _, name := range names[1:] {
			if NameKey(name) != key {
				t.Errorf("%q and %q are two", names[0], name)
			}
		}
	}
}
