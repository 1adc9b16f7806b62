package everytool

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"prodsec/store/storetest"
)

// A result is the median of one call through one door.
type result struct {
	call, door string
	products   int
	timing
}

// results are in the order in which they were measured.
type results []result

// shown is how many of the worst a summary names.
const shown = 5

func (all results) write(out io.Writer) error {
	database := "SQLite"
	if storetest.OnPostgres() {
		database = "PostgreSQL"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nMilliseconds on %s, with the seed %d. A dash is a door that does not reach the tool.\n",
		database, *seed)
	all.writeTable(&text)
	fmt.Fprintf(&text, "\nSummary for %s\n", database)
	for _, name := range distinct(all, func(r result) string { return r.door }) {
		all.where(func(r result) bool { return r.door == name }).writeSummary(&text)
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (all results) writeTable(text *strings.Builder) {
	type column struct {
		door     string
		products int
	}
	columnOf := func(r result) column { return column{r.door, r.products} }
	columns := distinct(all, columnOf)

	text.WriteString("\ncall")
	for _, c := range columns {
		fmt.Fprintf(text, "\t%s %d", c.door, c.products)
	}
	for _, name := range distinct(all, func(r result) string { return r.call }) {
		text.WriteString("\n" + name)
		for _, c := range columns {
			cell := "-"
			for _, r := range all.where(func(r result) bool { return r.call == name && columnOf(r) == c }) {
				cell = r.String()
			}
			text.WriteString("\t" + cell)
		}
	}
	text.WriteString("\n")
}

func (t timing) String() string {
	text := fmt.Sprintf("%.1f", float64(t.spent)/float64(time.Millisecond))
	if t.trips > 0 {
		text += fmt.Sprintf(" (%d trips)", t.trips)
	}
	return text
}

// writeSummary sums up the results of one door.
func (all results) writeSummary(text *strings.Builder) {
	counts := distinct(all, func(r result) int { return r.products })
	for _, products := range counts {
		ofSize := all.where(func(r result) bool { return r.products == products })
		slices.SortFunc(ofSize, func(a, b result) int { return cmp.Compare(b.spent, a.spent) })
		median := ofSize[len(ofSize)/2]
		fmt.Fprintf(text, "\n%s, %d products, %d calls\n", median.door, products, len(ofSize))
		fmt.Fprintf(text, "  median\t%s\t%s\n", median.timing, median.call)
		for _, r := range ofSize[:min(shown, len(ofSize))] {
			fmt.Fprintf(text, "  slowest\t%s\t%s\n", r.timing, r.call)
		}
	}
	if len(counts) < 2 {
		return
	}

	small := map[string]time.Duration{}
	for _, r := range all.where(func(r result) bool { return r.products == counts[0] }) {
		small[r.call] = r.spent
	}
	large := all.where(func(r result) bool { return r.products == counts[len(counts)-1] && small[r.call] > 0 })
	ratio := func(r result) float64 { return float64(r.spent) / float64(small[r.call]) }
	slices.SortFunc(large, func(a, b result) int { return cmp.Compare(ratio(b), ratio(a)) })
	for _, r := range large[:min(shown, len(large))] {
		fmt.Fprintf(text, "  large/small\t%.0f times\t%s\n", ratio(r), r.call)
	}
}

func (all results) where(keep func(result) bool) results {
	return slices.DeleteFunc(slices.Clone(all), func(r result) bool { return !keep(r) })
}

// distinct lists the results' keys, in the order in which each first appears.
func distinct[K comparable](all results, key func(result) K) []K {
	var keys []K
	for _, r := range all {
		if !slices.Contains(keys, key(r)) {
			keys = append(keys, key(r))
		}
	}
	return keys
}
