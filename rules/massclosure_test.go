package rules_test

import (
	"fmt"
	"slices"
	"testing"

	"prodsec/rules"
)

func TestMassClosures(t *testing.T) {
	type runs = []rules.TestRun
	closes := func(fixed, open int) rules.TestRun { return rules.TestRun{Fixed: fixed, OpenBefore: open} }
	back := func(n int) rules.TestRun { return rules.TestRun{Reopened: n} }
	for name, c := range map[string]struct {
		runs runs
		// want has "runs: closed/of" for each.
		want []string
	}{
		"half":            {runs{closes(3, 10), closes(2, 7)}, nil},
		"at once":         {runs{closes(6, 10)}, []string{"0: 6/10"}},
		"in steps":        {runs{closes(3, 10), closes(3, 7), closes(2, 4)}, []string{"3: 8/10"}},
		"then padded":     {runs{closes(3, 10), closes(3, 7), closes(1, 90)}, []string{"2: 6/10"}},
		"one that flaps":  {runs{closes(1, 3), back(1), closes(1, 3), back(1), closes(1, 3)}, nil},
		"all came back":   {runs{closes(3, 10), closes(3, 7), back(6)}, nil},
		"another scope":   {runs{closes(4, 10), {Scope: "web", Fixed: 3, OpenBefore: 6}}, nil},
		"another version": {runs{closes(4, 10), {Version: "2", Fixed: 3, OpenBefore: 6}}, []string{"2: 7/10"}},
		"largest first":   {runs{closes(9, 10), closes(1, 1)}, []string{"0: 9/10", "0: 1/1"}},
	} {
		var got []string
		for _, run := range rules.MassClosures(c.runs) {
			got = append(got, fmt.Sprintf("%d: %d/%d", run.Runs, run.Fixed, run.OpenBefore))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
