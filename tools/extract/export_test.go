package extract

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/klippa-app/go-pdfium"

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

// BreakPDFReader makes the reader give no sandbox until the test ends. The test must not be a parallel one.
func BreakPDFReader(t *testing.T) {
	t.Helper()
	working := pdfEngine
	pdfEngine = &engine{turn: make(chan struct{}, 1), pool: emptyPool{}, idle: time.NewTimer(idleTime)}
	t.Cleanup(func() { pdfEngine = working })
}

type emptyPool struct{ pdfium.Pool }

func (emptyPool) GetInstanceWithContext(context.Context) (pdfium.Pdfium, error) {
	return nil, errors.New("no sandbox")
}
