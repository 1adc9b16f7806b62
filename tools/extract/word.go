package extract

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"prodsec/rules/document"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet/bounded"
)

// maxParts is the most files that a Word file's zip may hold.
const maxParts = 20_000

var (
	mainPart     = lazyregexp.New(`^word/document\d*\.xml$`)
	notesPart    = lazyregexp.New(`^word/(header|footer|footnotes|endnotes|diagrams/data|charts/chart)\d*\.xml$`)
	embeddedPart = lazyregexp.New(`^word/(embeddings/.|afchunk|vbaproject\.bin)`)
	// encryptedStream is the name, in UTF-16, under which an encrypted Word file holds its zip.
	encryptedStream = []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00")
)

// readWord reads a .docx file (ECMA-376). It has no pages, because only a word processor lays those out.
func readWord(content []byte) document.Extraction {
	if bytes.HasPrefix(content, []byte(document.OLEMagic)) {
		if bytes.Contains(content, encryptedStream) {
			return unread(document.Word, document.Encrypted)
		}
		return unread(document.Word, document.OldWord)
	}
	const partHeader = "PK\x01\x02"
	if bytes.Count(content, []byte(partHeader)) > maxParts {
		return unread(document.Word, document.OverLimit)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return unread(document.Word, document.Broken)
	}
	main := slices.IndexFunc(archive.File, func(f *zip.File) bool { return mainPart.MatchString(partName(f)) })
	if main < 0 {
		return unread(document.Word, document.Broken)
	}

	w := wordReader{out: newBuilder(document.Word), bytesLeft: maxUnpacked}
	parts := slices.Concat(archive.File[main:main+1], archive.File[:main], archive.File[main+1:])
	for _, part := range parts {
		if err := w.readPart(part); err != nil {
			w.out.skip(gapFor(err))
		}
	}
	return w.out.finish()
}

func partName(f *zip.File) string { return strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/")) }

type wordReader struct {
	out       *builder
	bytesLeft uint64
	xml       *bounded.XML
	// prefix is the Markdown that begins the current paragraph, until that has some text.
	prefix string
}

func (w *wordReader) readPart(part *zip.File) (err error) {
	name := partName(part)
	if embeddedPart.MatchString(name) {
		w.out.skip(document.Embedded)
		return nil
	}
	visit := w.visitorFor(name)
	if visit == nil {
		return nil
	}
	// The zip reader fails if a part is larger than it claims.
	if w.out.isFull || part.UncompressedSize64 > w.bytesLeft {
		return errOverLimit
	}
	w.bytesLeft -= part.UncompressedSize64

	var file io.ReadCloser
	file, err = part.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	w.xml = bounded.NewXML(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxElements)
	w.out.separate("\n\n")
	return w.xml.Content(nil, visit)
}

// visitorFor returns what reads the part with this name, or nil if it has no text.
func (w *wordReader) visitorFor(name string) func(xml.StartElement) error {
	switch {
	case mainPart.MatchString(name), notesPart.MatchString(name):
		return w.visitor("")
	case name == "word/comments.xml":
		return w.visitor(document.CommentLabel)
	case path.Ext(name) == ".rels":
		return w.readLinks
	case name == "docprops/core.xml", name == "docprops/custom.xml", strings.HasPrefix(name, "customxml/item"):
		return w.readProperties
	case strings.HasPrefix(name, "word/") && path.Ext(name) == ".xml" && !strings.HasPrefix(name, "word/diagrams/"):
		return w.visitor(document.DetailLabel)
	default:
		return nil
	}
}

// visitor reads elements whose text is an aside with this label, or else the document's own.
func (w *wordReader) visitor(label string) func(xml.StartElement) error {
	return func(element xml.StartElement) error { return w.readElement(element, label) }
}

func (w *wordReader) readChildren(label string) error { return w.xml.Content(nil, w.visitor(label)) }

func (w *wordReader) readElement(element xml.StartElement, label string) error {
	if w.out.isFull {
		return errOverLimit
	}
	switch element.Name.Local {
	case "t":
		return w.readText(label)
	case "delText":
		return w.readText(document.DeletedLabel)
	case "instrText", "delInstrText":
		return w.readText(document.DetailLabel)
	case "del", "moveFrom":
		return w.readChildren(document.DeletedLabel)
	case "r":
		return w.readRun(label)
	case "pPr":
		return w.readParagraphStyle()
	case "AlternateContent":
		return w.readFirstAlternative(label)
	case "p", "tr":
		return w.readBlock(label, "\n")
	case "tc":
		return w.readBlock(label, " | ")
	case "comment":
		w.out.flushAsides()
	case "txbxContent":
		w.separate(label, "\n")
	case "br", "cr":
		w.separate(label, "\n")
	case "tab", "ptab":
		w.write(label, "\t")
	case "noBreakHyphen":
		w.write(label, "-")
	case "docPr": // a picture's description
		w.out.addAside(document.DetailLabel, bounded.Attr(element, "descr"))
	case "fldSimple":
		w.out.addAside(document.DetailLabel, bounded.Attr(element, "instr"))
	case "docVar":
		w.out.addAside(document.DetailLabel, bounded.Attr(element, "name")+": "+bounded.Attr(element, "val"))
	case "altChunk", "subDoc":
		w.out.skip(document.Embedded)
	}
	return w.readChildren(label)
}

// readBlock reads a paragraph, a row or a cell. A row is one line, so that a label stays beside its value.
func (w *wordReader) readBlock(label, separator string) error {
	if err := w.readChildren(label); err != nil {
		return err
	}
	w.prefix = ""
	w.separate(label, separator)
	return nil
}

func (w *wordReader) readRun(label string) error {
	return w.xml.Content(nil, func(child xml.StartElement) error {
		if child.Name.Local != "rPr" {
			return w.readElement(child, label)
		}
		return w.xml.Each("vanish", func(vanish xml.StartElement) error {
			if !slices.Contains([]string{"0", "false", "off"}, bounded.Attr(vanish, "val")) {
				label = document.HiddenLabel
			}
			return nil
		})
	})
}

// readParagraphStyle notes whether the paragraph is a heading, or an item in a list.
func (w *wordReader) readParagraphStyle() error {
	return w.xml.Content(nil, func(child xml.StartElement) error {
		style := strings.ToLower(bounded.Attr(child, "val"))
		isHeading := strings.HasPrefix(style, "heading") || style == "title"
		switch {
		case child.Name.Local == "pStyle" && isHeading:
			w.prefix = "# "
		case child.Name.Local == "numPr" && w.prefix == "":
			w.prefix = "- "
		}
		return nil
	})
}

// readFirstAlternative reads a drawing once. Word writes each again, for older readers.
func (w *wordReader) readFirstAlternative(label string) error {
	before := w.out.text.Len()
	return w.xml.Content(nil, func(xml.StartElement) error {
		if w.out.text.Len() > before {
			return nil
		}
		return w.readChildren(label)
	})
}

func (w *wordReader) readText(label string) error {
	var text strings.Builder
	if err := w.xml.Content(&text, nil); err != nil {
		return err
	}
	w.write(label, text.String())
	return nil
}

func (w *wordReader) write(label, text string) {
	if label != "" {
		w.out.writeAside(label, text)
		return
	}
	if w.prefix == "# " && w.out.separator == "\n" {
		w.out.separate("\n\n")
	}
	w.out.write(w.prefix + text)
	w.prefix = ""
}

func (w *wordReader) separate(label, separator string) {
	if label != "" {
		w.out.endAside()
		return
	}
	w.out.separate(separator)
}

// readLinks reads the addresses that a part links to. One may hold a token.
func (w *wordReader) readLinks(xml.StartElement) error {
	return w.xml.Each("Relationship", func(link xml.StartElement) error {
		if bounded.Attr(link, "TargetMode") == "External" {
			w.out.addAside(document.DetailLabel, bounded.Attr(link, "Target"))
		}
		return nil
	})
}

// readProperties reads the text of every element, such as the file's title and description.
func (w *wordReader) readProperties(xml.StartElement) error {
	var text strings.Builder
	if err := w.xml.Content(&text, w.readProperties); err != nil {
		return err
	}
	w.out.addAside(document.DetailLabel, text.String())
	return nil
}
