package documents_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	. "prodsec/tools/toolstest"
)

// BenchmarkSearch asks, as a reviewer, among 10,000 documents of 300 words that follow Zipf's law.
func BenchmarkSearch(b *testing.B) {
	f := sampleWithNotes(b)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 3, 30000)
	if err := f.DB.Write(b.Context(), func(tx *store.Tx) error { return addRandomGuides(tx, zipf) }); err != nil {
		b.Fatal(err)
	}

	search := func(b *testing.B, query string) {
		if matchingNames(f, Reviewer, query) == "" {
			b.Fatal("nothing was found")
		}
	}
	b.Run("usual", func(b *testing.B) {
		for b.Loop() {
			search(b, randomWords(zipf, 5))
		}
	})
	b.Run("commonest", func(b *testing.B) {
		for b.Loop() {
			search(b, "w0 w1 w2 w3 w4")
		}
	})
}

func addRandomGuides(tx *store.Tx, zipf *rand.Zipf) error {
	for i := range 10000 {
		file := rules.File{ID: fmt.Sprint("FILE-", i), Name: fmt.Sprint(i, ".md")}
		if err := tx.AddFile(file, []byte(randomWords(zipf, 300)), Admin.Person); err != nil {
			return err
		}
		if _, err := tx.AddGuide(file); err != nil {
			return err
		}
	}
	return nil
}

// randomWords returns n words, in paragraphs of 50.
func randomWords(zipf *rand.Zipf, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString("w" + strconv.FormatUint(zipf.Uint64(), 36))
		if i%50 == 49 {
			text.WriteString("\n\n")
		} else {
			text.WriteString(" ")
		}
	}
	return text.String()
}
