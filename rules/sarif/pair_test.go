package sarif_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"prodsec/rules/sarif"
)

func knownOf(results []sarif.Result) []sarif.Known {
	known := make([]sarif.Known, len(results))
	for i, result := range results {
		known[i].Identity = result.Identity
	}
	return known
}

func resultsOf(t *testing.T, results ...entry) []sarif.Result {
	t.Helper()
	return read(t, reportOf(results...))[0].Results
}

func TestPair(t *testing.T) {
	const none = sarif.Unpaired
	at := func(line int, code string) entry { return entry{Line: line, Code: code} }
	marked := func(r entry, fingerprint string) entry {
		r.More = `"fingerprints": {"v1": "` + fingerprint + `"}`
		return r
	}
	type list = []entry
	for _, c := range []struct {
		name          string
		before, now   list
		gone, excused []int
		want          []int
	}{
		{
			name:   "swapped",
			before: list{at(1, "a"), at(2, "b")},
			now:    list{at(1, "b"), at(2, " a\n")},
			want:   []int{1, 0},
		},
		{name: "another rule", before: list{{Rule: "a"}}, now: list{{Rule: "b"}}, want: []int{none}},
		{name: "another path", before: list{{Path: "a"}}, now: list{{Path: "b"}}, want: []int{none}},
		{name: "only the line", before: list{{Message: "a"}}, now: list{{Message: "b"}}, want: []int{none}},
		{name: "a line in words", before: list{{Message: "line 1"}}, now: list{{Message: "line 9"}}, want: []int{0}},
		{name: "edited code", before: list{at(1, "a")}, now: list{at(1, "b")}, want: []int{0}},
		{
			name:    "excused, and new code",
			before:  list{at(1, "a")},
			excused: []int{0},
			now:     list{at(1, "b")},
			want:    []int{none},
		},
		{
			name:   "gone, and new code",
			before: list{at(1, "a")},
			gone:   []int{0},
			now:    list{at(1, "b")},
			want:   []int{none},
		},
		{name: "back again", before: list{at(1, "a")}, gone: []int{0}, now: list{at(9, "a")}, want: []int{0}},
		{
			name:   "open before gone",
			before: list{at(1, "a"), at(5, "a")},
			gone:   []int{0},
			now:    list{at(1, "a")},
			want:   []int{1},
		},
		{
			name:   "equals that move",
			before: list{at(1, "a"), at(5, "a")},
			now:    list{at(5, "a"), at(9, "a")},
			want:   []int{0, 1},
		},
		{name: "one more equal", before: list{at(5, "a")}, now: list{at(1, "a"), at(5, "a")}, want: []int{none, 0}},
		{name: "one equal less", before: list{at(1, "a"), at(5, "a")}, now: list{at(5, "a")}, want: []int{1}},
		{
			name:    "in doubt",
			before:  list{at(1, "a"), at(5, "a")},
			excused: []int{0},
			now:     list{at(3, "a")},
			want:    []int{1},
		},
		{
			name:   "fingerprints",
			before: list{marked(at(1, ""), "x"), marked(at(2, ""), "y")},
			now:    list{marked(at(1, ""), "y"), marked(at(2, ""), "x")},
			want:   []int{1, 0},
		},
		{
			name:    "a phrase for a fingerprint",
			before:  list{marked(at(1, "a"), "requires login")},
			excused: []int{0},
			now:     list{marked(at(1, "b"), "requires login")},
			want:    []int{none},
		},
		{
			name:    "a shared fingerprint",
			before:  list{marked(at(1, "a"), "x"), marked(at(2, "b"), "x")},
			excused: []int{0, 1},
			now:     list{marked(at(1, "c"), "x"), marked(at(2, "b"), "x")},
			want:    []int{none, 1},
		},
	} {
		known := knownOf(resultsOf(t, c.before...))
		for i := range known {
			known[i].Gone = slices.Contains(c.gone, i)
			known[i].Excused = slices.Contains(c.excused, i)
		}
		same(t, c.name, sarif.Pair(known, resultsOf(t, c.now...)), c.want)
	}
}

// randomScan draws from so few values that many results are equal in all but their line.
func randomScan(random *rand.Rand) []entry {
	results := make([]entry, random.IntN(30))
	line := 0
	for i := range results {
		line += 1 + random.IntN(3)
		results[i] = entry{
			Rule:    fmt.Sprint("rule", random.IntN(2)),
			Path:    fmt.Sprint("file", random.IntN(2)),
			Code:    []string{"", "f(a)", "f(b)"}[random.IntN(3)],
			Message: fmt.Sprint("message", random.IntN(2)),
			Line:    line,
		}
		if random.IntN(3) == 0 {
			results[i].More = fmt.Sprintf(`"partialFingerprints": {"v1": "%d"}`, random.IntN(6))
		}
	}
	return results
}

func eachSeed(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	for seed := range uint64(500) {
		test(t, rand.New(rand.NewPCG(seed, 0)))
		if t.Failed() {
			t.Fatal("with the seed", seed)
		}
	}
}

func TestMovedLinesKeepTheirIdentity(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		before := randomScan(random)
		known := knownOf(resultsOf(t, before...))
		moved := slices.Clone(before)
		inserted := 0
		for i := range moved {
			known[i].Excused = random.IntN(3) == 0
			inserted += random.IntN(4)
			moved[i].Line += inserted
		}
		order := random.Perm(len(moved))
		var shuffled []entry
		for _, i := range order {
			shuffled = append(shuffled, moved[i])
		}
		same(t, "pairs", sarif.Pair(known, resultsOf(t, shuffled...)), order)
	})
}

// upload stores a scan as a caller does, and returns how many findings it has added, reopened, closed or moved.
func upload(t *testing.T, stored *[]sarif.Known, results []sarif.Result, closes bool) (changes int) {
	t.Helper()
	known := *stored
	isFound := make([]bool, len(known))
	for i, paired := range sarif.Pair(known, results) {
		if paired == sarif.Unpaired {
			known = append(known, sarif.Known{Identity: results[i].Identity})
			changes++
			continue
		}
		k := &known[paired]
		if isFound[paired] || k.Rule != results[i].Rule || k.Path != results[i].Path {
			t.Errorf("finding %d is paired twice, or with another rule or path", paired)
		}
		if k.Gone || k.Identity != results[i].Identity {
			changes++
		}
		isFound[paired], k.Gone, k.Identity = true, false, results[i].Identity
	}
	for i := range isFound {
		if closes && !isFound[i] && !known[i].Gone && !known[i].Excused {
			known[i].Gone = true
			changes++
		}
	}
	*stored = known
	return changes
}

func TestEqualsNeverMergeAndARepeatChangesNothing(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		var known []sarif.Known
		for range 5 {
			results := resultsOf(t, randomScan(random)...)
			closes := random.IntN(2) == 0
			upload(t, &known, results, closes)
			for i := range known {
				if !known[i].Gone && random.IntN(5) == 0 {
					known[i].Excused = true
				}
			}
			same(t, "changes by the same scan again", upload(t, &known, results, closes), 0)
		}
	})
}

// Keys are stored, so a release that made them otherwise would lose every finding's identity.
func TestKeysDoNotChange(t *testing.T) {
	keys := resultsOf(t, entry{Code: `run("a" + b)`, More: `"fingerprints": {"v1": "x"}`})[0].Keys
	same(t, "stored", keys.String(), "+KpJXLrhAg")
	same(t, "parsed", sarif.ParseKeys(keys.String()), keys)
}

// The keys in testdata were stored by the last release that kept long hashes.
func TestFindingsOfAnEarlierReleaseAreKnownAgain(t *testing.T) {
	readFile := func(name string) string {
		content, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	report := readFile("former.json")
	results := read(t, report)[0].Results
	known := knownOf(results)
	for i, keys := range strings.Fields(readFile("former.keys")) {
		known[i].Keys = sarif.ParseKeys(keys)
		known[i].Excused = true
		known[i].Line = 100 - i
	}
	same(t, "moved", sarif.Pair(known, results), []int{0, 1, 2, 3, 4, 5, 6, 7})

	known[7].Keys = known[7].Keys.Missed()
	same(t, "by its place, once it has been missed", sarif.Pair(known, results)[7], sarif.Unpaired)

	edited := read(t, strings.Replace(report, "+ a)", "+ input)", 1))[0].Results
	same(t, "edited", sarif.Pair(known, edited)[0], sarif.Unpaired)
}
