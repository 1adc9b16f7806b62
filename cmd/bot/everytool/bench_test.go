package everytool

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the portfolios, and of the products that are asked about")
	sizes     = flag.String("sizes", "1000,100000", "the number of products in each portfolio, smallest first")
	onlyCalls = flag.String("calls", "", "time only the calls whose names match this regular expression")
	onlyDoors = flag.String("doors", "", "time only the doors that match this: gate, slack, cli, mcp and http")
	cpuTime   = flag.Bool("cputime", false, "give the CPU time of the gate and of commands, as on a busy machine")
)

// A call is made so many times through each door, unless those so far have taken enough time, with their steps.
const (
	runs       = 5
	enoughTime = time.Second
)

// BenchmarkEveryTool prints the median time of each call through each door, and then a summary.
func BenchmarkEveryTool(b *testing.B) {
	all := readExamples(b)
	binary := NewHarness(b, "").Build()

	for b.Loop() {
		var measured results
		for size := range strings.SplitSeq(*sizes, ",") {
			products, err := strconv.Atoi(size)
			if err != nil {
				b.Fatal(err)
			}
			s := newSite(b, all, products, *seed)
			s.binary = binary
			stop := s.serve()
			measured = append(measured, s.timeEveryTool(products)...)
			stop()
		}
		if err := measured.write(os.Stdout); err != nil {
			b.Fatal(err)
		}
	}
}

func (s *site) timeEveryTool(products int) results {
	var chosen []example
	wanted := regexp.MustCompile(*onlyCalls)
	for _, tool := range s.gate.Definitions() {
		chosen = append(chosen, s.examples.of(s.TB, tool)...)
	}
	chosen = slices.DeleteFunc(chosen, func(e example) bool { return !wanted.MatchString(e.name) })
	// What changes nothing goes first, so that it sees the portfolio as it was generated.
	reads := slices.DeleteFunc(slices.Clone(chosen), s.changesData)
	writes := slices.DeleteFunc(chosen, func(e example) bool { return !s.changesData(e) })

	var measured results
	wantedDoors := regexp.MustCompile(*onlyDoors)
	for _, e := range slices.Concat(reads, writes) {
		for _, d := range doors {
			if !wantedDoors.MatchString(d.name) || !d.reaches(s.toolOf(e), e) {
				continue
			}
			median, err := s.timeSeveral(d, e)
			if err != nil {
				s.TB.Errorf("%s through %s, among %d products: %v", e.name, d.name, products, err)
				continue
			}
			measured = append(measured, result{call: e.name, door: d.name, products: products, timing: median})
		}
	}
	return measured
}

func (s *site) toolOf(e example) tools.Definition {
	tool, _ := s.gate.Lookup(e.tool())
	return tool
}

func (s *site) changesData(e example) bool {
	writes := func(e example) bool { return s.toolOf(e).Writes() }
	return writes(e) || slices.ContainsFunc(s.examples.steps(s.TB, e), writes)
}

// timeSeveral returns the median of a few calls. Of an even number, it is the slower of the middle two.
func (s *site) timeSeveral(d door, e example) (timing, error) {
	var timings []timing
	for began := time.Now(); len(timings) < runs && time.Since(began) < enoughTime; {
		took, err := s.timeOnce(d, e)
		if err != nil {
			return timing{}, err
		}
		timings = append(timings, took)
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(a.spent, b.spent) })
	return timings[len(timings)/2], nil
}
