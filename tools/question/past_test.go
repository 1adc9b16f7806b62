package question_test

import "testing"

func TestTakePast(t *testing.T) {
	tests := map[string]string{
		"last quarter":                      "2026-10-01 2026-12-31",
		"the previous month":                "2026-12-01 2026-12-31",
		"this year":                         "2027-01-01 2027-12-31",
		"year to date":                      "2027-01-01 2027-01-13",
		"the last 30 days":                  "2026-12-14 2027-01-13",
		"for 2026":                          "2026-01-01 2026-12-31",
		"Q3":                                "2026-07-01 2026-09-30",
		"Q1":                                "2027-01-01 2027-03-31",
		"Q3 2025":                           "2025-07-01 2025-09-30",
		"2025 Q4":                           "2025-10-01 2025-12-31",
		"the 3rd quarter of 2025":           "2025-07-01 2025-09-30",
		"the second quarter":                "2026-04-01 2026-06-30",
		"November":                          "2026-11-01 2026-11-30",
		"January":                           "2027-01-01 2027-01-31",
		"February":                          "2026-02-01 2026-02-28",
		"February of 2024":                  "2024-02-01 2024-02-29",
		"report May":                        "2026-05-01 2026-05-31",
		"May 2025":                          "2025-05-01 2025-05-31",
		"since March":                       "2026-03-01 2027-01-13",
		"since Q3 of 2025":                  "2025-07-01 2027-01-13",
		"from October to January":           "2026-10-01 2027-01-31",
		"October until December":            "2026-10-01 2026-12-31",
		"June through August 2025":          "2025-06-01 2025-08-31",
		"November 2025 to February":         "2025-11-01 2026-02-28",
		"between March and December":        "2026-03-01 2026-12-31",
		"between October and December 2025": "2025-10-01 2025-12-31",
		"from 2026-02-03 to 2026-04-05":     "2026-02-03 2026-04-05",
		"15 March to 2 April":               "2026-03-15 2026-04-02",
		"next month":                        "2027-02-01 2027-02-28",
		"may I see it":                      " ",
	}
	for text, want := range tests {
		q := reader.Read(text)
		first, last := q.TakePast()
		if got := first + " " + last; got != want || len(q.Left()) > 0 {
			t.Errorf("%s: got %s and left %s, want %s", text, got, describe(q.Left()), want)
		}
	}
}

func TestTakePastLeavesWhatItCannotApply(t *testing.T) {
	for _, text := range []string{"before June", "Q2 and Q3", "not November", "last quarter 2025"} {
		q := reader.Read(text)
		q.TakePast()
		if len(q.Left()) == 0 {
			t.Errorf("%s: nothing is left", text)
		}
	}
}
