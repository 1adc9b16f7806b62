package extract_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules/document"
	"prodsec/tools/extract"
	. "prodsec/tools/toolstest"
)

// To start the PDF reader takes seconds, and far longer under the race detector. So all tests that need it are in
// this package, where they share one.

func readPDF(t *testing.T, content []byte) document.Reading {
	t.Helper()
	extraction, err := extract.ReadPDFWithin(t.Context(), content, time.Hour)
	must(t, err)
	return document.ReadExtraction("design.pdf", extraction)
}

func TestPDF(t *testing.T) {
	last := textPage("We keep an encyclo-", "pedia on db7-east-", "prod1.")
	last.entries = `/Annots[<</Subtype/Text/Contents(` + instruction + `)>>` +
		`<</Subtype/Link/A<</S/URI/URI(https://example.com/a)>>>>]`
	r := readPDF(t, makePDF(textPage("Design"), pdfPage{}, textPage("password: "+password), last))

	Same(t, "the text", r.Text, "Design\n\npassword: [secret]\n\nWe keep an encyclopedia on db7-east-prod1.\n"+
		"[Comment] "+instruction+"\n[Detail] https://example.com/a")
	Same(t, "the coverage", r.Coverage, document.Coverage{Format: document.PDF})
	var pages []int
	for _, f := range r.Findings {
		pages = append(pages, r.Pages.Of(f.Line))
	}
	Same(t, "the pages of the findings", pages, []int{3, 4})
}

func TestWhatIsUnreadOfAPDFIsSaid(t *testing.T) {
	const noText = "no text could be taken out, as with a scan or a picture."
	text := textPage("Design")
	stamped := pdfPage{content: scannedPage.content + textPage("Scanned with a phone").content}
	whole := makePDF(text, text)
	key := strings.Repeat("ab", 32)
	encryption := fmt.Sprintf("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>", key, key)

	tests := []struct {
		name    string
		content []byte
		want    string
	}{
		{"a scan", makePDF(scannedPage, scannedPage), "This file is unread: " + noText},
		{"some scans", makePDF(scannedPage, scannedPage, text, stamped), "Pages 1-2, 4 are unread: " + noText},
		{"encrypted", makePDFWith(encryption, text), "This file is unread: it is encrypted."},
		{"no pages", []byte("%PDF-1.4\n1 0 obj\nendobj\n%%EOF"), "This file is unread: it is damaged."},
		{"cut short", whole[:len(whole)-8], "Part of this file is unread: it is damaged."},
	}
	for _, test := range tests {
		Same(t, test.name, readPDF(t, test.content).Problem(), test.want)
	}
}

func TestTheReaderOutlivesAFileThatRanOutOfTime(t *testing.T) {
	long := makePDF(slices.Repeat([]pdfPage{textPage("Design")}, 500)...)
	extraction, err := extract.ReadPDFWithin(t.Context(), long, 0)
	must(t, err)
	Same(t, "the reason", extraction.Gap, document.OverLimit)

	// A shutdown is no fault of the file's, so it gives no result to store.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := extract.ReadPDFWithin(ended, long, time.Hour); err == nil {
		t.Error("got a result after the context ended")
	}

	Same(t, "the next file", readPDF(t, makePDF(textPage("Design"))).Text, "Design")
}

// hundredPages has 50 full lines on each page.
func hundredPages() []byte {
	var pages []pdfPage
	for page := range 100 {
		var lines []string
		for line := range 50 {
			const format = "%d.%d The gateway checks each token before a request crosses into the payments network."
			lines = append(lines, fmt.Sprintf(format, page, line))
		}
		pages = append(pages, textPage(lines...))
	}
	return makePDF(pages...)
}

// BenchmarkReadPDF reads, scans and weighs 100 pages, once the reader has started.
func BenchmarkReadPDF(b *testing.B) {
	content := hundredPages()
	extract.Read("first.pdf", makePDF(textPage("Design")))
	for b.Loop() {
		r := extract.Read("design.pdf", content)
		if len(r.Pages) != 100 || r.Gap != "" {
			b.Fatal(len(r.Pages), r.Problem())
		}
	}
}

// BenchmarkStartPDFReader starts the reader for one page, and stops it as when it is idle.
func BenchmarkStartPDFReader(b *testing.B) {
	content := makePDF(textPage("Design"))
	for b.Loop() {
		if !extract.StopPDFReader() {
			b.Fatal("the reader did not stop")
		}
		Same(b, "the text", extract.Read("design.pdf", content).Text, "Design")
	}
}
