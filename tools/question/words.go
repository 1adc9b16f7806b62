package question

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/spell"
)

// A Word is one word of a question.
type Word struct {
	// Text is in lower case, with any typo corrected.
	Text string
	// Capital is set if it begins with a capital letter, and does not begin a sentence.
	Capital bool
	// Possessive is set if it was followed by 's.
	Possessive bool
	// AfterMark is set if a comma or another mark comes before it.
	AfterMark bool

	// A chunk is what was typed between two spaces, less the marks around it. "log4j-core" is one chunk of two words.
	chunk      string
	chunkIndex int
	// afterSign is set if the mark before it is a colon or =, as between a label's name and its value.
	afterSign bool
	// isSpent is set on a word that is understood, though no value has it: one of an idiom, or of a negation that has
	// become part of another value.
	isSpent bool
}

var (
	chunkPattern = lazyregexp.New(`@["“][^"”]+["”]|[^\s\p{Z},;—–]+(?:[,;—–]+)?|[,;—–]`)
	emojiCode    = lazyregexp.New(`(?:^|\s):[a-z0-9_+-]+:`)
	possessive   = lazyregexp.New(`(?i)['’]s$`)
	// lessThan spells the sign out, so that "lodash<4" has a word between the package and its version.
	lessThan = lazyregexp.New(`<(\s*v?\d)`)
)

// Split returns a text's words.
func Split(text string) []Word {
	text = emojiCode.ReplaceAllString(text, " ")
	text = lessThan.ReplaceAllString(text, " below $1")

	var words []Word
	startsSentence, afterMark, afterSign := true, false, false
	for index, raw := range chunkPattern.FindAllString(text, -1) {
		chunk := trimChunk(raw)
		isPossessive := possessive.MatchString(chunk)
		first, _ := utf8.DecodeRuneInString(chunk)
		for _, word := range spell.Words(withApostrophe(chunk)) {
			words = append(words, Word{
				Text: word,
				Capital: unicode.IsUpper(first) && !startsSentence && !strings.HasPrefix(chunk+"'", "I'") &&
					!strings.HasPrefix(chunk, "I’"),
				Possessive: isPossessive,
				AfterMark:  afterMark,
				chunk:      possessive.ReplaceAllString(chunk, ""),
				chunkIndex: index,
				afterSign:  afterSign,
			})
			afterMark, afterSign = false, false
		}

		ending := raw[strings.Index(raw, chunk)+len(chunk):]
		isEmoji := chunk == "" && strings.ContainsFunc(raw, func(r rune) bool { return unicode.Is(unicode.So, r) })
		startsSentence = strings.ContainsAny(ending, ".?!:") || isEmoji || startsSentence && chunk == ""
		afterSign = ending == ":" || raw == "="
		afterMark = strings.ContainsAny(ending, ".?!,;:—–") || chunk == "" || chunk == "+"
	}
	return words
}

var (
	negativeContractions = strings.Fields(
		"isnt arent wasnt werent hasnt havent hadnt doesnt dont didnt cant wont shouldnt couldnt wouldnt",
	)
	otherContractions = strings.Fields("whos whats hows wheres whens thats theres")
)

// withApostrophe restores what a quick typist leaves out of "isn't" or "who's".
func withApostrophe(chunk string) string {
	word := strings.ToLower(chunk)
	if slices.Contains(negativeContractions, word) || slices.Contains(otherContractions, word) {
		return word[:len(word)-1] + "'" + word[len(word)-1:]
	}
	return chunk
}

// trimChunk removes the quotes and marks around a chunk. It keeps those that belong to a name, as in @scope/pkg, #team,
// C++ and AC-2(1).
func trimChunk(raw string) string {
	if strings.HasPrefix(raw, `@"`) || strings.HasPrefix(raw, "@“") {
		return raw
	}
	isMark := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) && !strings.ContainsRune("@#+)", r)
	}
	chunk := strings.TrimFunc(raw, isMark)
	if !strings.Contains(chunk, "(") {
		chunk = strings.TrimRightFunc(chunk, func(r rune) bool { return r == ')' || isMark(r) })
	}
	return chunk
}

func joinWords(words []Word, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return strings.Join(texts, separator)
}

// typed returns the chunks that have these words.
func typed(words []Word) string {
	var chunks []string
	for i, word := range words {
		if i == 0 || word.chunkIndex != words[i-1].chunkIndex {
			chunks = append(chunks, word.chunk)
		}
	}
	return strings.Join(chunks, " ")
}

// Typed returns the words from one position up to another, as they were written.
func (q Question) Typed(from, to int) string { return typed(q.Words[from:to]) }

// isInsideChunk reports whether the word at a position was typed with no space before it.
func (q Question) isInsideChunk(at int) bool {
	return at > 0 && at < len(q.Words) && q.Words[at-1].chunkIndex == q.Words[at].chunkIndex
}

// HasSymbols reports whether the word was typed with a digit, or joined to another by a dot, a slash or the like.
func (w Word) HasSymbols() bool { return strings.ContainsAny(w.chunk, "0123456789./:@_-") }

// isTitle reports whether the word is capitalised as a name is, and not as an abbreviation or a shout.
func (w Word) isTitle() bool {
	return w.Capital && w.chunk != strings.ToUpper(w.chunk) && !spell.IsStopWord(w.Text)
}

// Is reports whether the word is one of these, which are in lower case and separated by spaces.
func (w Word) Is(words string) bool {
	if !strings.Contains(words, w.Text) {
		return false
	}
	for word := range strings.FieldsSeq(words) {
		if word == w.Text {
			return true
		}
	}
	return false
}
