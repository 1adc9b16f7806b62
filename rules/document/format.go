package document

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A Format is a kind of file whose text must be extracted. Its values are stored.
type Format string

// The formats.
const (
	PDF    Format = "pdf"
	Word   Format = "word"
	DrawIO Format = "drawio"
)

// HeadSize is how many of a file's first bytes [FormatOf] looks at.
const HeadSize = 4096

// The first bytes of the containers that the formats use.
const (
	ZipMagic = "PK\x03\x04"
	OLEMagic = "\xd0\xcf\x11\xe0"
	PNGMagic = "\x89PNG\r\n\x1a\n"
)

const xmlProlog = `^\x{feff}?\s*(?:<[?!][^>]*>\s*)*`

var (
	pdfStart        = lazyregexp.New(`^\x{feff}?\s*%PDF-`)
	diagramStart    = lazyregexp.New(xmlProlog + `<(?:mxfile|mxGraphModel)[\s>]`)
	diagramInSVG    = lazyregexp.New(xmlProlog + `<svg\s[^>]*content="&lt;mxfile`)
	diagramInPNG    = lazyregexp.New(`[tz]EXt(?:mxfile|mxGraphModel)\x00`)
	wordPart        = lazyregexp.New(`word/(?:_rels/)?document\.xml`)
	wordExtensions  = []string{".docx", ".docm", ".dotx", ".doc"}
	diagramSuffixes = []string{".drawio", ".drawio.png"}
)

// FormatOf tells a file's format from its first bytes, or else from its name.
// It returns "" for plain text, whatever its name, and for a file of any other kind.
func FormatOf(name string, content []byte) Format {
	head := content[:min(len(content), HeadSize)]
	switch {
	case pdfStart.Match(head):
		return PDF
	case diagramStart.Match(head), diagramInSVG.Match(head):
		return DrawIO
	case bytes.HasPrefix(head, []byte(PNGMagic)) && diagramInPNG.Match(head):
		return DrawIO
	case bytes.HasPrefix(head, []byte(ZipMagic)) && wordPart.Match(head):
		return Word
	case looksLikeText(head):
		return ""
	}

	name = strings.ToLower(name)
	switch {
	case path.Ext(name) == ".pdf":
		return PDF
	case slices.Contains(wordExtensions, path.Ext(name)):
		return Word
	case slices.ContainsFunc(diagramSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
		return DrawIO
	default:
		return ""
	}
}

// looksLikeText allows for a head that ends inside a character.
func looksLikeText(head []byte) bool {
	const longestCharacter = 4
	for cut := range min(longestCharacter, len(head)) {
		if _, err := Decode(head[:len(head)-cut]); err == nil {
			return true
		}
	}
	return false
}
