// Package extract takes the text out of PDF, Word and draw.io files, within limits of time and memory.
// That can take seconds, so it is done before a transaction begins.
package extract

import (
	"context"
	"errors"
	"log/slog"

	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/sheet/bounded"
)

// Attachment reads the file that came with a call. Call it in a tool's Prepare.
func Attachment(s tools.Settings) document.Reading { return Read(s.AttachmentName(), s.Attachment()) }

// Read reads and scans a file. It does not fail: the result's coverage says what is unread, and why.
// If the PDF reader is busy or cannot start, the file is [document.Waiting], and [Backlog] reads it later.
func Read(name string, content []byte) document.Reading {
	ctx, cancel := context.WithTimeout(context.Background(), maxCallTime)
	defer cancel()

	reading, err := read(ctx, name, content)
	if err != nil {
		slog.Warn("cannot read a file now", "error", err)
		return document.ReadExtraction(name, unread(document.FormatOf(name, content), document.Waiting))
	}
	return reading
}

// read returns an error only if the fault is not the file's, so that another try may succeed.
func read(ctx context.Context, name string, content []byte) (document.Reading, error) {
	var (
		extraction document.Extraction
		err        error
	)
	format := document.FormatOf(name, content)
	switch {
	case len(content) > tools.MaxFileSize:
		extraction = unread(format, document.OverLimit)
	case format == document.PDF:
		extraction, err = readPDF(ctx, content, maxPDFTime)
	case format == document.Word:
		extraction = readWord(content)
	case format == document.DrawIO:
		extraction = readDiagram(content)
	default:
		extraction = readText(content)
	}
	if err != nil {
		return document.Reading{}, err
	}
	return document.ReadExtraction(name, extraction), nil
}

func readText(content []byte) document.Extraction {
	if len(content) > document.MaxSize {
		return unread("", document.OverLimit)
	}
	source, err := document.Decode(content)
	if err != nil {
		return unread("", document.Unsupported)
	}
	return document.Extraction{Source: source}
}

func unread(format document.Format, gap document.Gap) document.Extraction {
	return document.Extraction{Coverage: document.Coverage{Format: format, Gap: gap}}
}

// The limits on the XML in one Word or draw.io file, once it is unpacked. They also limit the time.
const (
	maxUnpacked = 64 << 20
	maxElements = 3_000_000
)

var errOverLimit = errors.New("over a limit")

// gapFor says why a reader stopped with this error.
func gapFor(err error) document.Gap {
	_, isXMLLimit := errors.AsType[bounded.LimitError](err)
	if isXMLLimit || errors.Is(err, errOverLimit) || errors.Is(err, bounded.ErrTooLong) {
		return document.OverLimit
	}
	return document.Broken
}
