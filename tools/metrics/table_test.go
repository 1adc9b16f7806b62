package metrics

import "testing"

func TestShareDoesNotMisleadAtEitherEnd(t *testing.T) {
	for want, counts := range map[string][2]int{
		"0% (0 of 1,998)":       {0, 1998},
		"<1% (1 of 1,998)":      {1, 1998},
		"1% (1 of 100)":         {1, 100},
		"99% (99 of 100)":       {99, 100},
		">99% (1,997 of 1,998)": {1997, 1998},
		"100% (1,998 of 1,998)": {1998, 1998},
	} {
		if got := share(counts[0], counts[1]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
