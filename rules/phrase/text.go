package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"prodsec/rules/lazyregexp"
)

const (
	// maxSentence, in bytes, bounds the work for one match in a text that has no punctuation.
	maxSentence = 2000
	// shortLine is the most bytes of a line that may be a heading or a label, and not a wrapped part of a sentence.
	shortLine = 60
	// unranked is the level of a heading that has neither marks nor a number. The next heading ends its section.
	unranked = 99
)

// A Text is a document, divided into sentences. Read it once, and search it for any number of sets.
type Text struct {
	text      string
	sentences []sentence
	// names are the keys of the words by which the title calls the document's subject.
	names map[string]bool
}

// A sentence is also a heading, an item of a list, a row of a table or a label.
type sentence struct {
	start, end int
	isHeading  bool
	inCode     bool
	// inherited is the stance of the section or the list that it is in.
	inherited Stance
}

// Read divides a text into sentences.
func Read(text string) *Text {
	r := reader{Text: &Text{text: text}, lines: splitLines(text)}
	for i := 0; i < len(r.lines); {
		i = r.readBlock(i)
	}
	r.names = r.namesInTitle()
	return r.Text
}

// A line has no space at either end. One inside an HTML comment is empty.
type line struct {
	start, end int
	text       string
	isIndented bool
}

func splitLines(text string) []line {
	var lines []line
	for at := 0; at < len(text); {
		rest := text[at:]
		length := strings.IndexAny(rest, "\n\f")
		if length < 0 {
			length = len(rest)
		}
		skipped := 1
		if open := strings.Index(rest[:length], "<!--"); open >= 0 {
			comment, _, _ := strings.Cut(rest[open:], "-->")
			length, skipped = open, len(comment)+len("-->")
		}

		content := strings.TrimLeftFunc(rest[:length], unicode.IsSpace)
		start := at + length - len(content)
		content = strings.TrimRightFunc(content, unicode.IsSpace)
		lines = append(lines, line{start: start, end: start + len(content), text: content, isIndented: start > at})
		at += length + skipped
	}
	return lines
}

type section struct {
	level  int
	stance Stance
}

type reader struct {
	*Text
	lines    []line
	sections []section // from the outermost
	// listStance is that of a line such as "We do not use:", while its list lasts.
	listStance Stance
	// listIsMarked is true once that list's items have marks, so that the first line without one ends it.
	listIsMarked bool
	inCode       bool
}

// readBlock reads the heading, item or paragraph that begins at line i. It returns the line after it.
func (r *reader) readBlock(i int) int {
	first := r.lines[i]
	if strings.HasPrefix(first.text, "```") {
		r.inCode = !r.inCode
	}
	if first.text == "" || isUnderline(first.text) {
		return i + 1
	}
	r.followList(i)
	if level := r.headingLevel(i); level > 0 {
		r.addHeading(first, level)
		return i + 1
	}

	last := i
	for last+1 < len(r.lines) && r.runsOn(last) {
		last++
	}
	r.addSentences(first.start, r.lines[last].end)
	if strings.HasSuffix(strings.TrimRight(r.lines[last].text, "*_"), ":") && r.listStance == Stated {
		intro := r.sentences[len(r.sentences)-1]
		r.listStance = stanceOfIntro(splitWords(r.text, intro.start, intro.end))
		r.listIsMarked = false
	}
	return last + 1
}

// followList notes the end of a list, at line i. A list without marks is one paragraph.
func (r *reader) followList(i int) {
	l := r.lines[i]
	switch {
	case r.listStance == Stated:
	case itemMark.MatchString(l.text) || l.isIndented:
		r.listIsMarked = true
	case r.listIsMarked || l.text[0] == '#' || i > 1 && r.lines[i-1].text == "" && !r.endsIntro(i-2):
		r.listStance = Stated
	}
}

func (r *reader) endsIntro(i int) bool {
	return strings.HasSuffix(strings.TrimRight(r.lines[i].text, "*_"), ":")
}

var (
	itemMark      = lazyregexp.New(`^([-*+•◦▪●○■–]\s|[•◦▪●○■|]|\(?(\d{1,2}|[a-z])[.)]\s)`)
	markedHeading = lazyregexp.New(`^(#{1,6}|={1,6})\s`)
	sectionNumber = lazyregexp.New(`^(\d{1,2}(\.\d{1,2})*)\.?\s+\p{Lu}`)
)

func isUnderline(text string) bool { return len(text) >= 3 && strings.Trim(text, "=-~^") == "" }

// headingLevel returns 0 if line i is not a heading.
func (r *reader) headingLevel(i int) int {
	text := r.lines[i].text
	if r.inCode {
		return 0
	}
	if marks := markedHeading.FindStringSubmatch(text); marks != nil {
		return len(marks[1])
	}
	if i+1 < len(r.lines) && isUnderline(r.lines[i+1].text) && !itemMark.MatchString(text) {
		return 1 + strings.IndexByte("=-~^", r.lines[i+1].text[0])
	}

	title := strings.Trim(text, "*_")
	if len(title) > shortLine || strings.ContainsAny(title, ":|\t") || !endsInWord(title) || r.runsOn(i) {
		return 0
	}
	if number := sectionNumber.FindStringSubmatch(title); number != nil && r.standsApart(i) {
		return unranked - 9 + strings.Count(number[1], ".")
	}
	if beginsWithCapital(title) && r.listStance == Stated {
		return unranked
	}
	return 0
}

// standsApart reports whether line i is not one of a run of numbered items.
func (r *reader) standsApart(i int) bool {
	isItem := func(i int) bool { return i >= 0 && i < len(r.lines) && itemMark.MatchString(r.lines[i].text) }
	return !isItem(i) || !isItem(i-1) && !isItem(i+1)
}

func (r *reader) addHeading(l line, level int) {
	for len(r.sections) > 0 && r.sections[len(r.sections)-1].level >= level {
		r.sections = r.sections[:len(r.sections)-1]
	}
	stance := max(r.inherited(), stanceOfHeading(splitWords(r.text, l.start, l.end)))
	r.sections = append(r.sections, section{level: level, stance: stance})
	r.sentences = append(r.sentences, sentence{start: l.start, end: l.end, isHeading: true, inherited: stance})
}

func (r *reader) inherited() Stance {
	if len(r.sections) == 0 {
		return r.listStance
	}
	return max(r.listStance, r.sections[len(r.sections)-1].stance)
}

// runsOn reports whether the line after line i carries on its paragraph.
func (r *reader) runsOn(i int) bool {
	if i+1 == len(r.lines) {
		return false
	}
	this, next := r.lines[i].text, r.lines[i+1].text
	switch {
	case next == "" || isUnderline(next) || strings.HasPrefix(next, "```") || r.endsIntro(i):
		return false
	case itemMark.MatchString(next) || markedHeading.MatchString(next) || strings.ContainsAny(this, "|\t"):
		return false
	case !beginsWithCapital(next) && !sectionNumber.MatchString(next):
		return true
	case strings.HasSuffix(this, "."):
		return false
	case len(this) > shortLine || strings.HasSuffix(this, ","):
		return true
	}
	words := splitWords(this, 0, len(this))
	return len(words) > 0 && unfinished.has(words[len(words)-1]) && !strings.Contains(this, ": ")
}

var unfinished = wordsOf("a an the any no not of or and nor with without on in to for by from via as is are " +
	"use uses using used has have include includes call calls expose exposes provide provides its our than rest")

var abbreviations = wordsOf("g e i eg ie etc vs cf al fig approx")

// addSentences divides a paragraph.
func (r *reader) addSentences(start, end int) {
	add := func(to int) {
		r.sentences = append(r.sentences, sentence{start: start, end: to, inCode: r.inCode, inherited: r.inherited()})
		start = to
	}
	for at := start + 1; at < end; at++ {
		isSpace := r.text[at] == ' ' || r.text[at] == '\n' || r.text[at] == '\r'
		isLong := at-start > maxSentence && (isSpace || at-start > 2*maxSentence && utf8.RuneStart(r.text[at]))
		if isLong || isSpace && endsSentence(r.text[start:at]) {
			add(at)
		}
	}
	add(end)
}

func endsSentence(text string) bool {
	text = strings.TrimRight(text, `"')*_`)
	if strings.HasSuffix(text, "!") || strings.HasSuffix(text, "?") {
		return true
	}
	text, hasStop := strings.CutSuffix(text, ".")
	if !hasStop {
		return false
	}
	last := text[strings.LastIndexAny(text, " .(\n")+1:]
	isItemNumber := len(text) <= 2
	return !isItemNumber && !abbreviations[strings.ToLower(last)]
}

func beginsWithCapital(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, "*_"))
	return unicode.IsUpper(first)
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return isWordRune(last) || last == ')'
}
