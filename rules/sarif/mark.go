package sarif

import "strings"

// minMarked is the length from which a word is taken to be too long to guess. Keys and tokens have at least that.
const minMarked = 20

// A valueMark tells whether the long words of a snippet have changed, as when a real key takes a dummy's place.
// It is too short to work such a word out from. A shorter word could be guessed even so, and is left out.
type valueMark uint16

// markOf returns zero only if there is no long word.
func markOf(code string) valueMark {
	var long []string
	for word := range strings.FieldsFuncSeq(code, isOutsideKey) {
		if len(word) >= minMarked {
			long = append(long, word)
		}
	}
	if len(long) == 0 {
		return 0
	}
	return max(1, valueMark(keyOf(strings.Join(long, " "))>>48))
}

// isOutsideKey reports whether r is in neither alphabet of base64.
func isOutsideKey(r rune) bool {
	r = lowerASCII(r)
	isInside := 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '+' || r == '/' || r == '-' || r == '_'
	return !isInside
}
