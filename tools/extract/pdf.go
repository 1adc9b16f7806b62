package extract

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"prodsec/rules/document"
)

// maxPages is the most pages that are read of one file.
const maxPages = 2000

func readPDF(ctx context.Context, content []byte, limit time.Duration) (document.Extraction, error) {
	if !bytes.Contains(content, []byte("endobj")) { // not worth starting the reader for
		return unread(document.PDF, document.Broken), nil
	}

	out := newBuilder(document.PDF)
	err := pdfEngine.run(ctx, limit, func(ctx context.Context, sandbox pdfium.Pdfium) {
		r := pdfReader{out: out, pdfium: sandbox}
		if err := r.readFile(ctx, content); err != nil {
			out.skip(pdfGap(ctx, err))
		}
	})
	if err != nil {
		return document.Extraction{}, err
	}

	// PDFium reads what it can of a file that was cut short, and does not say so.
	isCutShort := bytes.LastIndex(content, []byte("%%EOF")) < bytes.LastIndex(content, []byte("endobj"))
	if isCutShort {
		out.skip(document.Broken)
	}
	return out.finish(), nil
}

// pdfGap says why the reader failed.
func pdfGap(ctx context.Context, err error) document.Gap {
	// PDFium traps when it is refused more memory.
	isOutOfMemory := strings.Contains(err.Error(), "wasm error")
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return document.Encrypted
	case ctx.Err() != nil, isOutOfMemory:
		return document.OverLimit
	default:
		return gapFor(err)
	}
}

type pdfReader struct {
	out    *builder
	pdfium pdfium.Pdfium
	file   references.FPDF_DOCUMENT
}

func (r *pdfReader) readFile(ctx context.Context, content []byte) error {
	opened, err := r.pdfium.OpenDocument(&requests.OpenDocument{File: &content})
	if err != nil {
		return err
	}
	r.file = opened.Document

	pages, err := r.pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: r.file})
	if err != nil {
		return err
	}
	if err := r.checkAttachments(); err != nil {
		return err
	}
	if pages.PageCount > maxPages {
		r.out.skip(document.OverLimit)
	}
	r.readPages(ctx, min(pages.PageCount, maxPages))
	return nil
}

func (r *pdfReader) readProperties() {
	for _, tag := range []string{"Title", "Author", "Subject", "Keywords"} {
		property, err := r.pdfium.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: r.file, Tag: tag})
		if err != nil { // the file has no properties
			return
		}
		r.out.addAside(document.DetailLabel, property.Value)
	}
}

func (r *pdfReader) checkAttachments() error {
	attachments, err := r.pdfium.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: r.file})
	if err != nil {
		return err
	}
	if attachments.AttachmentCount > 0 {
		r.out.skip(document.Embedded)
	}
	return nil
}

func (r *pdfReader) readPages(ctx context.Context, count int) {
	for number := 1; number <= count; number++ {
		r.out.startPage()
		err := r.readPage(number)
		if err == nil {
			continue
		}
		gap := pdfGap(ctx, err)
		if gap == document.OverLimit {
			r.out.skipPages(gap, number, count)
			return
		}
		r.out.skipPages(gap, number, number)
	}
}

func (r *pdfReader) readPage(number int) error {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: r.file, Index: number - 1}}
	raw, err := r.pageText(page)
	if err != nil {
		return err
	}
	text := tidyPDFText(raw)
	r.out.writeLine(text)
	if err := r.readAnnotations(page); err != nil {
		return err
	}
	if number == 1 {
		r.readProperties()
	}
	if r.out.isFull {
		return errOverLimit
	}

	isPicture, err := r.isPicture(page, text)
	if err != nil {
		return err
	}
	if isPicture || isGarbled(raw) {
		r.out.skipPages(document.NoText, number, number)
	}
	return nil
}

// pageText takes the text in one call. GetPageText makes one for each character.
func (r *pdfReader) pageText(page requests.Page) (string, error) {
	loaded, err := r.pdfium.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	characters, err := r.pdfium.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil {
		return "", err
	}
	all := requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: characters.Count}
	text, err := r.pdfium.FPDFText_GetText(&all)
	if err != nil {
		return "", err
	}
	if _, err := r.pdfium.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}); err != nil {
		return "", err
	}
	return text.Text, nil
}

// isPicture reports whether a page shows something but has no text, or is a picture with little more than a stamp.
func (r *pdfReader) isPicture(page requests.Page, text string) (bool, error) {
	const longestStamp = 200
	text = strings.TrimSpace(text)
	if len(text) > longestStamp {
		return false, nil
	}
	objects, err := r.pdfium.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false, err
	}
	size, err := r.pdfium.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return false, err
	}

	const fewObjects = 3 // a blank page may have a background and a space
	if text == "" && objects.Count > fewObjects {
		return true, nil
	}
	covered := 0.0
	for i := range objects.Count {
		area, err := r.pictureArea(page, i)
		if err != nil {
			return false, err
		}
		covered += area
	}
	return covered > size.Width*size.Height/2 || (text == "" && covered > 0), nil
}

// pictureArea returns 0 for an object that is not a picture, or a group that may hold one.
func (r *pdfReader) pictureArea(page requests.Page, index int) (float64, error) {
	object, err := r.pdfium.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
	if err != nil {
		return 0, err
	}
	kind, err := r.pdfium.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
	if err != nil {
		return 0, err
	}
	if kind.Type != enums.FPDF_PAGEOBJ_IMAGE && kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return 0, nil
	}
	box, err := r.pdfium.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
	if err != nil {
		return 0, err
	}
	return float64((box.Right - box.Left) * (box.Top - box.Bottom)), nil
}
