package sarif

// This file repeats how earlier releases hashed a snippet, so that the findings that they stored are known again.
// What it makes is only compared, and never stored. It must not change.

import (
	"strconv"
	"strings"
	"unicode"
)

// formerKeys are the keys that a result may have been given.
type formerKeys struct {
	// outline is of the code without its values. A finding about a secret had one of the next two in its place.
	outline, assignment, bareSecret Key
	fingerprint, message            Key
}

const quotes = "\"'`"

func formerCodeOf(code string) formerKeys {
	var outline strings.Builder
	for line := range strings.Lines(code) {
		line = upToCredential(line)
		if start := strings.IndexAny(line, quotes); start >= 0 {
			end := strings.LastIndexAny(line, quotes)
			if end == start {
				end = len(line) - 1
			}
			line = line[:start] + line[end+1:]
		}
		outline.WriteString(withoutSpace(line))
	}

	var assigned uint64
	if end := strings.IndexAny(code, "=:"+quotes); end >= 0 {
		assigned = digest(withoutSpace(upToCredential(code[:end])))
	}
	mark := " " + strconv.FormatUint(longWordsMark(code), 10)
	return formerKeys{
		outline:    keyOf(outline.String()),
		assignment: keyOf(strconv.FormatUint(assigned, 10) + mark),
		bareSecret: keyOf("0" + mark),
	}
}

var credentialNames = []string{"pass", "pw", "secret", "token", "key", "cred", "auth", "bearer", "://"}

func upToCredential(line string) string {
	folded := strings.Map(lowerASCII, line)
	if len(folded) != len(line) {
		return ""
	}
	start := len(line)
	for _, part := range credentialNames {
		if i := strings.Index(folded, part); i >= 0 {
			start = min(start, i)
		}
	}
	if start == len(line) {
		return line
	}
	length := strings.IndexFunc(line[start:], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	return line[:start+max(0, length)]
}

func longWordsMark(code string) uint64 {
	const minLength = 20
	isOutsideBase64 := func(r rune) bool {
		r = lowerASCII(r)
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '+' && r != '/' && r != '-' && r != '_'
	}
	var long []string
	for word := range strings.FieldsFuncSeq(code, isOutsideBase64) {
		if len(word) >= minLength {
			long = append(long, word)
		}
	}
	if len(long) == 0 {
		return 0
	}
	return max(1, digest(strings.Join(long, " "))>>48)
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
