package httpapi

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"prodsec/rules/sbom"
	"prodsec/tools"
)

const (
	// maxBOMFields limits what a request has besides its SBOM.
	maxBOMFields = 1 << 20
	// maxBOMRequest fits the largest SBOM in base64, and the other fields.
	maxBOMRequest = sbom.MaxSize/3*4 + maxBOMFields
)

const bomUsage = "Send the SBOM as bom: in a multipart form, or as base64 in a JSON object."

// A bomRequest has the fields of an upload that matter here. Clients send others, which are ignored.
type bomRequest struct {
	ProjectName    string `json:"projectName"`
	ProjectVersion string `json:"projectVersion"`
	BOM            []byte `json:"bom"`
}

// parseBOMRequest takes a form or JSON, with either method.
func parseBOMRequest(r *http.Request) (bomRequest, error) {
	var request bomRequest
	size := maxBodySize(r, maxBOMRequest)
	form, err := r.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		err = request.readJSON(r.Body, size)
	} else if err == nil {
		err = request.readForm(form, size)
	}
	if err != nil || len(request.BOM) == 0 {
		return bomRequest{}, bodyError(err, bomUsage)
	}
	return request, nil
}

// readForm goes through the parts itself, because one client sends bom as a file and another as a plain field.
func (b *bomRequest) readForm(form *multipart.Reader, size int) error {
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped EOF
			return nil
		}
		if err != nil {
			return err
		}

		switch part.FormName() {
		case "bom":
			b.BOM = nil // so that two are never in memory together
			b.BOM, err = readBOM(part, size)
		case "projectName":
			b.ProjectName, err = readField(part)
		case "projectVersion":
			b.ProjectVersion, err = readField(part)
		}
		if err != nil {
			return err
		}
	}
}

func readField(part io.Reader) (string, error) {
	text, err := io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(part), maxBOMFields))
	return string(text), err
}

// readBOM reads an SBOM of at most maxSize bytes to its end. Of one that is over the limit, it keeps only enough for
// the tool to refuse it.
func readBOM(bom io.Reader, maxSize int) ([]byte, error) {
	const tooMuch = sbom.MaxSize + 1
	content, err := tools.ReadFile(io.LimitReader(bom, tooMuch), min(maxSize, tooMuch))
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, bom); err != nil {
		return nil, err
	}
	return content, nil
}
