package nameindex

import (
	"hash/crc32"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"prodsec/rules"
	"prodsec/rules/spell"
)

// A product's id and name also have keys, which are other forms of the whole text.

// maxKeyWords is the most words of a name that its key has.
const maxKeyWords = 4

// keysOf returns the keys of a product's id or name.
func keysOf(text string) []string {
	return []string{rules.NameKey(text), rules.Fold(text), wordsKey(spell.LooseWords(text))}
}

func wordsKey(words []string) string { return strings.Join(words[:min(len(words), maxKeyWords)], " ") }

// keyParts returns the two lists that a key puts a cell in. Two different keys seldom share both.
func keyParts(key string) [2]int64 {
	const lists = 1 << 10
	hash := crc32.ChecksumIEEE([]byte(key))
	return [2]int64{keyPart.number(hash % lists), keyPart.number(lists + hash/lists%lists)}
}

// Keyed returns every product whose id or name has key as its [rules.NameKey] or its [rules.Fold], and a few others.
func (ix *Index) Keyed(c Column, key string) Rows { return ix.rows(c, ix.keyed(key)) }

// Among returns every product whose id or name, as [spell.LooseWords], is a run of these words, and a few others.
func (ix *Index) Among(c Column, words []string) Rows {
	found := []*roaring.Bitmap{ix.keyed(wordsKey(nil))}
	for start := range words {
		for end := start + 1; end <= min(start+maxKeyWords, len(words)); end++ {
			found = append(found, ix.keyed(wordsKey(words[start:end])))
		}
	}
	return ix.rows(c, roaring.FastOr(found...))
}

func (ix *Index) keyed(key string) *roaring.Bitmap {
	parts := keyParts(key)
	return roaring.And(ix.list(parts[0]), ix.list(parts[1]))
}
