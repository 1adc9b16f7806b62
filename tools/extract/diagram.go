package extract

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"prodsec/rules/document"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet/bounded"
)

const (
	// maxDiagramToken is large, because a cell's style can hold a picture.
	maxDiagramToken = 8 << 20
	// maxInflated limits what one compressed page may unpack to. It is held in memory.
	maxInflated = 16 << 20
	// maxNesting allows for a compressed page, in a diagram, in an SVG.
	maxNesting = 3
)

// readDiagram reads a draw.io file, or the diagram that draw.io has put in an SVG or a PNG.
func readDiagram(content []byte) document.Extraction {
	d := diagramReader{
		out:       newBuilder(document.DrawIO),
		bytesLeft: maxUnpacked,
		hidden:    map[string]bool{},
		words:     map[string]bool{},
	}
	if err := d.readFile(content); err != nil {
		d.out.skip(gapFor(err))
	}
	return d.out.finish()
}

type diagramReader struct {
	out       *builder
	bytesLeft int
	nesting   int
	// hidden has the ids of the current page's hidden layers and cells.
	hidden map[string]bool
	// words are those of the labels so far.
	words map[string]bool
	// object is the element that wraps the next cell, if that has one.
	object xml.StartElement
}

func (d *diagramReader) readFile(content []byte) error {
	if !bytes.HasPrefix(content, []byte(document.PNGMagic)) {
		return d.readXML(bytes.NewReader(content))
	}
	diagram, err := diagramInPNG(content)
	if err != nil {
		return err
	}
	return d.readXML(strings.NewReader(diagram))
}

func (d *diagramReader) readXML(text io.Reader) error {
	if d.nesting == maxNesting {
		return errOverLimit
	}
	d.nesting++
	defer func() { d.nesting-- }()

	tokens := bounded.NewXML(text, maxElements)
	tokens.AllowTokens(maxDiagramToken)
	isInPage := false // directly inside a diagram element
	for !d.out.isFull {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}

		switch token := token.(type) {
		case xml.StartElement:
			isInPage = token.Name.Local == "diagram"
			if err := d.readElement(token); err != nil {
				return err
			}
		case xml.EndElement:
			isInPage = false
		case xml.Comment:
			d.out.addAside(document.CommentLabel, string(token))
		case xml.CharData:
			d.readCharacters(string(bytes.TrimSpace(token)), isInPage)
		}
	}
	return errOverLimit
}

func (d *diagramReader) readCharacters(text string, isInPage bool) {
	switch {
	case text == "":
	case isInPage:
		if err := d.readCompressedPage(text); err != nil {
			page := len(d.out.pages)
			d.out.skipPages(gapFor(err), page, page)
		}
	case !d.isRepeat(text):
		d.out.addAside(document.DetailLabel, text)
	}
}

// isRepeat reports whether all of a text's words were in labels. An SVG draws each label again.
func (d *diagramReader) isRepeat(text string) bool {
	return !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return !d.words[word] })
}

// readCompressedPage reads a page that was escaped as for a URL, deflated, and written in base64.
func (d *diagramReader) readCompressedPage(text string) error {
	deflated := base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))
	escaped, err := readAtMost(flate.NewReader(deflated), min(maxInflated, d.bytesLeft))
	d.bytesLeft -= len(escaped)
	if err != nil {
		return err
	}
	page, err := unescapeXML(escaped)
	if err != nil {
		return err
	}
	return d.readXML(strings.NewReader(page))
}

// readAtMost returns what it has read even if it fails, so that the caller can count that.
func readAtMost(r io.Reader, limit int) (string, error) {
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(r, int64(limit)+1)); err != nil {
		return text.String(), err
	}
	if text.Len() > limit {
		return text.String(), errOverLimit
	}
	return text.String(), nil
}

// unescapeXML leaves alone XML that was not escaped.
func unescapeXML(text string) (string, error) {
	if strings.HasPrefix(text, "<") {
		return text, nil
	}
	return url.PathUnescape(text)
}

func (d *diagramReader) readElement(element xml.StartElement) error {
	switch element.Name.Local {
	case "svg":
		return d.readXML(strings.NewReader(bounded.Attr(element, "content")))
	case "diagram":
		if len(d.out.pages) == maxPages {
			return errOverLimit
		}
		d.out.startPage()
		clear(d.hidden)
		d.readPageName(bounded.Attr(element, "name"))
	case "object", "UserObject":
		d.object = element
	case "mxCell":
		d.readCell(element)
		d.object = xml.StartElement{}
	}
	return nil
}

var defaultPageName = lazyregexp.New(`^(Page-\d+)?$`)

func (d *diagramReader) readPageName(name string) {
	if !defaultPageName.MatchString(name) {
		d.out.writeLine("# " + name)
	}
}

// addressInStyle finds the address of a picture or a font.
var addressInStyle = lazyregexp.New(`https?://[^;]+`)

// readCell reads a shape's or an arrow's label, and the data that was added to it.
func (d *diagramReader) readCell(cell xml.StartElement) {
	style := bounded.Attr(cell, "style")
	label := bounded.Attr(cell, "value") + bounded.Attr(d.object, "label")
	var details []string
	if strings.Contains(style, "html=1") || strings.Contains(style, "whiteSpace=wrap") {
		label, details = textOfHTML(label)
	}

	parent := bounded.Attr(cell, "parent")
	if bounded.Attr(cell, "visible") == "0" || (parent != "" && d.hidden[parent]) {
		d.hidden[bounded.Attr(cell, "id")+bounded.Attr(d.object, "id")] = true
		d.out.addAside(document.HiddenLabel, label)
	} else {
		d.out.writeLine(label)
		for word := range strings.FieldsSeq(label[:min(len(label), document.MaxSize)]) {
			d.words[word] = true
		}
	}

	for _, attr := range d.object.Attr {
		isData := !slices.Contains([]string{"id", "label", "placeholders"}, attr.Name.Local)
		if isData && attr.Value != "" {
			details = append(details, attr.Name.Local+": "+attr.Value)
		}
	}
	for _, detail := range append(details, addressInStyle.FindAllString(style, -1)...) {
		d.out.addAside(document.DetailLabel, detail)
	}
}
