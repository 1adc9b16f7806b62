package extract

import (
	"context"
	"time"

	"prodsec/rules/document"
)

// ReadPDFWithin reads a PDF under another limit of time.
func ReadPDFWithin(ctx context.Context, content []byte, limit time.Duration) (document.Extraction, error) {
	return readPDF(ctx, content, limit)
}

// StopPDFReader does what the idle timer does, and reports whether the reader is gone.
func StopPDFReader() bool {
	pdfEngine.stop()
	return pdfEngine.pool == nil
}
