package httpapi

import (
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"prodsec/rules/sbom"
)

// maxBOMRequest fits the largest SBOM in base64, and the other fields.
const maxBOMRequest = sbom.MaxSize/3*4 + 1<<20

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
	form, err := r.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		err = json.NewDecoder(r.Body).Decode(&request)
	} else if err == nil {
		err = request.readForm(form)
	}
	if err != nil || len(request.BOM) == 0 {
		return bomRequest{}, bodyError(err, bomUsage)
	}
	return request, nil
}

// readForm goes through the parts itself, because one client sends bom as a file and another as a plain field.
func (b *bomRequest) readForm(form *multipart.Reader) error {
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a form that is cut short gives a wrapped EOF
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}

		switch part.FormName() {
		case "bom":
			b.BOM = content
		case "projectName":
			b.ProjectName = string(content)
		case "projectVersion":
			b.ProjectVersion = string(content)
		}
	}
}
