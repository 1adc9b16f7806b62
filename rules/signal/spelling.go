package signal

import (
	"bytes"
	"slices"

	"prodsec/rules"
)

// Respell gives the quotations of [InSBOM] the spelling that they have in the file, or in a part of it.
// A component's name has lost that, since ecosystems ignore letter case and take -, _ and . as the same.
func Respell(clues []rules.Clue, content []byte) {
	const chunkSize = 4 << 20 // limits the memory for a large file
	for chunk := range slices.Chunk(content, chunkSize) {
		var folded []byte
		for i := range clues {
			quote := []byte(clues[i].Quote)
			if bytes.Contains(chunk, quote) {
				continue
			}
			if folded == nil {
				folded = foldName(chunk)
			}
			if at := bytes.Index(folded, foldName(quote)); at >= 0 {
				clues[i].Quote = string(chunk[at : at+len(quote)])
			}
		}
	}
}

// foldName keeps each byte in its place.
func foldName(text []byte) []byte {
	folded := slices.Clone(text)
	for i, b := range folded {
		switch {
		case 'A' <= b && b <= 'Z':
			folded[i] = b - 'A' + 'a'
		case b == '_' || b == '.':
			folded[i] = '-'
		}
	}
	return folded
}
