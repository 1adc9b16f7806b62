package spell_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"prodsec/rules/spell"
)

// Stored indexes hold the words that this pattern finds.
func TestWordsAreThoseOfThePattern(t *testing.T) {
	pattern := regexp.MustCompile(`[\pL\pN]+(?:\.\pN+)*[+#]*`)
	contractions := strings.NewReplacer("n't", " not", "n’t", " not", "'s", "", "’s", "", "'", " ", "’", " ")
	pieces := strings.Split("a|B|n|t|s|1|42|.|.|+|#| |-|'|’|é|e\u0301|\u0301|½|٣|网|İ|🚀|\xff|_", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		want := pattern.FindAllString(contractions.Replace(strings.ToLower(norm.NFC.String(text.String()))), -1)
		if got := spell.Words(text.String()); !slices.Equal(got, want) {
			t.Fatalf("%q has the words %q, want %q", text.String(), got, want)
		}
	}
}
