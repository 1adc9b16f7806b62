package agent_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// longMessage has 150 words, with the product's name.
const longMessage = `Hi team, sorry for the long message. We had our planning meeting this morning and Priya from the
	platform group raised a concern about the launch that we promised to our largest customer in Germany. As far as I
	know the penetration test finished last Thursday, and the vendor said they would send the report within a week, but
	nobody on my side has seen it yet. Meanwhile we moved the staging environment to a new cluster, rotated all of the
	database credentials, and replaced the old logging library because of that advisory in December. Legal also wants
	to know whether the privacy review covers the new export feature, since it sends invoices to an external accounting
	partner. Our director is going to ask me about all this at four o'clock, and I would rather not guess. So before I
	answer her, could somebody please tell me what is still blocking %s?`

// mistype drops a letter from each of a name's first two words.
func mistype(name string) string {
	words := strings.Fields(name)
	for i, word := range words[:min(2, len(words))] {
		if letters := []rune(word); len(letters) > 4 {
			words[i] = string(letters[:3]) + string(letters[4:])
		}
	}
	return strings.Join(words, " ")
}

// BenchmarkNames finds a random product by its name, among 100,000. Nothing is kept from one call to the next.
func BenchmarkNames(b *testing.B) {
	f, portfolio := Varied(b, 100_000, 1)
	var names []string
	for _, p := range portfolio.Products {
		names = append(names, p.Name)
	}
	benchmarkNames(b, startOn(b, f, "", ""), names)
}

func benchmarkNames(b *testing.B, h harness, names []string) {
	cases := []struct {
		name string
		run  func(product string)
	}{
		{"question", func(product string) { h.ask("is " + product + " ready to ship?") }},
		{"150 words", func(product string) { h.ask(fmt.Sprintf(longMessage, product)) }},
		{"mistyped in a question", func(product string) { h.ask("is " + mistype(product) + " ready to ship?") }},
		{"mistyped", func(product string) { h.checkReadiness(b, mistype(product)) }},
		{"mistyped word", func(product string) { h.checkReadiness(b, mistype(strings.Fields(product)[0])) }},
	}
	for _, c := range cases {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			for b.Loop() {
				c.run(names[random.IntN(len(names))])
			}
		})
	}
}

func (h harness) checkReadiness(tb testing.TB, typed string) {
	call, refusal := h.Try(Reviewer, readiness, fmt.Sprintf(`{"product_id": %q}`, typed))
	if err := call.Err(); err != nil && (refusal == nil || refusal.Code != tools.NotFound) {
		tb.Fatal(err)
	}
}
