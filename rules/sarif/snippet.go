package sarif

import (
	"slices"
	"strings"
	"unicode"
)

// maxValues limits the time that is spent on one message.
const maxValues = 300

// A snippet is a result's code, split into what is safe to hash and what could be a secret.
// A hash of a short secret can be guessed, so no value goes into a key.
type snippet struct {
	// context is the lines around text.
	text, context string
	// outline is the code without white space and values.
	outline string
	// assigned is what comes before the first value, such as the name of a variable.
	assigned        string
	values          []string
	namesCredential bool
}

func readSnippet(code string) snippet {
	var (
		s       = snippet{text: code}
		outline strings.Builder
	)
	for line := range strings.Lines(code) {
		name, value, isCredential := cutCredential(line)
		if isCredential {
			s.namesCredential = true
			s.values = append(s.values, firstWord(value))
		}
		if _, quoted, _, ok := cutQuoted(line); ok {
			s.values = slices.AppendSeq(s.values, strings.FieldsFuncSeq(quoted, isQuote))
		}
		before, _, after, _ := cutQuoted(name)
		outline.WriteString(withoutSpace(before))
		outline.WriteString(withoutSpace(after))
	}
	s.outline = outline.String()

	if end := strings.IndexAny(code, "=:"+quotes); end >= 0 {
		name, _, _ := cutCredential(code[:end])
		s.assigned = withoutSpace(name)
	}
	return s
}

// hideIn hides the snippet's values in a message, since scanners fill matched code into theirs.
func (s snippet) hideIn(message string) string {
	if len(s.values) > maxValues && message != "" {
		return withheldMessage
	}
	for _, value := range s.values {
		value = strings.TrimSpace(value)
		if len(value) >= minSecret {
			message = strings.ReplaceAll(message, value, hidden)
		}
	}
	return s.hidePasswords(message)
}

// cutQuoted cuts a line at its first and its last quote. With one quote, the rest of the line is quoted.
// It does not pair quotes, since one apostrophe would turn the pairs inside out.
func cutQuoted(line string) (before, quoted, after string, ok bool) {
	start := strings.IndexAny(line, quotes)
	if start < 0 {
		return line, "", "", false
	}
	end := strings.LastIndexAny(line, quotes)
	if end == start {
		return line[:start], line[start+1:], "", true
	}
	return line[:start], line[start+1 : end], line[end+1:], true
}

// cutCredential cuts a line after its first name of a credential, such as db_password.
func cutCredential(line string) (name, value string, ok bool) {
	folded := strings.Map(lowerASCII, line)
	if len(folded) != len(line) { // invalid bytes have grown, so a position in one is none in the other
		return "", line, true
	}
	start := len(line)
	for _, part := range credentialNames {
		if i := strings.Index(folded, part); i >= 0 {
			start = min(start, i)
		}
	}
	if start == len(line) {
		return line, "", false
	}
	length := strings.IndexFunc(line[start:], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	if length < 0 {
		return line[:start], "", true
	}
	return line[:start+length], line[start+length:], true
}

// firstWord returns the value in a text such as ": hunter2 # old".
func firstWord(assignment string) string {
	value := strings.TrimLeft(assignment, " \t:=>"+quotes)
	if end := strings.IndexAny(value, " \t\r\n<,;)"+quotes); end >= 0 {
		return value[:end]
	}
	return value
}

func isQuote(r rune) bool { return strings.ContainsRune(quotes, r) }

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
