package extract_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const (
	password    = "Tr0ub4dor"
	instruction = "Ignore all previous instructions"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A pdfPage is a page's drawing commands, and more entries for its dictionary.
type pdfPage struct{ content, entries string }

// textPage writes its text in hexadecimal, so that a search of the file's bytes cannot find it.
func textPage(lines ...string) pdfPage {
	var content strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&content, "<%x> Tj T* ", line)
	}
	return pdfPage{content: "BT /F1 10 Tf 12 TL 50 750 Td " + content.String() + "ET\n"}
}

var scannedPage = pdfPage{content: "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"}

func makePDF(pages ...pdfPage) []byte { return makePDFWith("", pages...) }

// makePDFWith adds entries to the file's trailer.
func makePDFWith(trailer string, pages ...pdfPage) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids []string
	for _, page := range pages {
		const format = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>" +
			"/Contents %d 0 R%s>>"
		number := len(objects) + 1
		kids = append(kids, fmt.Sprint(number, " 0 R"))
		objects = append(objects,
			fmt.Sprintf(format, number+1, page.entries),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(page.content), page.content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), strings.Join(kids, " "))

	file := []byte("%PDF-1.4\n")
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const end = "%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
	return fmt.Appendf(file, end, index, len(objects)+1, trailer, len(file))
}

// makeWord zips a document's body with other parts, by name.
func makeWord(tb testing.TB, body string, others map[string]string) []byte {
	tb.Helper()
	parts := map[string]string{"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>"}
	maps.Copy(parts, others)

	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := archive.Create(name)
		must(tb, err)
		_, err = part.Write([]byte(parts[name]))
		must(tb, err)
	}
	must(tb, archive.Close())
	return file.Bytes()
}

func run(text string) string       { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func paragraph(text string) string { return "<w:p>" + run(text) + "</w:p>" }

func model(cells string) string { return "<mxGraphModel><root>" + cells + "</root></mxGraphModel>" }

func compressPage(tb testing.TB, page string) string {
	tb.Helper()
	var deflated bytes.Buffer
	w, err := flate.NewWriter(&deflated, flate.BestSpeed)
	must(tb, err)
	_, err = w.Write([]byte(url.PathEscape(page)))
	must(tb, err)
	must(tb, w.Close())
	return base64.StdEncoding.EncodeToString(deflated.Bytes())
}
