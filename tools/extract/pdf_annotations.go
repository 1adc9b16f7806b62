package extract

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"prodsec/rules/document"
)

// readAnnotations reads a page's comments, links and filled fields.
func (r *pdfReader) readAnnotations(page requests.Page) error {
	annotations, err := r.pdfium.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	for i := range annotations.Count {
		opened, err := r.pdfium.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			return err
		}
		if err := r.readAnnotation(opened.Annotation); err != nil {
			return err
		}
		_, err = r.pdfium.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: opened.Annotation})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *pdfReader) readAnnotation(annotation references.FPDF_ANNOTATION) error {
	kind, err := r.pdfium.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil {
		return err
	}
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_LINK:
		return r.readLink(annotation)
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		return r.readValue(annotation, "V", document.DetailLabel)
	case enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT:
		r.out.skip(document.Embedded)
		return nil
	default:
		return r.readValue(annotation, "Contents", document.CommentLabel)
	}
}

func (r *pdfReader) readValue(annotation references.FPDF_ANNOTATION, key, label string) error {
	request := requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key}
	value, err := r.pdfium.FPDFAnnot_GetStringValue(&request)
	if err != nil {
		return err
	}
	r.out.addAside(label, value.Value)
	return nil
}

func (r *pdfReader) readLink(annotation references.FPDF_ANNOTATION) error {
	link, err := r.pdfium.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: annotation})
	if err != nil {
		return err
	}
	action, err := r.pdfium.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link.Link})
	if err != nil || action.Action == nil {
		return err
	}
	request := requests.FPDFAction_GetURIPath{Document: r.file, Action: *action.Action}
	address, err := r.pdfium.FPDFAction_GetURIPath(&request)
	if err != nil || address.URIPath == nil {
		return err
	}
	r.out.addAside(document.DetailLabel, *address.URIPath)
	return nil
}
