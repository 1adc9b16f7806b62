package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"prodsec/rules/sarif"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/findings"
	"prodsec/tools/scan"
)

// uploadResults adds the scanner's report that is the body.
func (s *Server) uploadResults(w http.ResponseWriter, r *http.Request) error {
	query, err := parseQuery(r, "service", "scope", "version", "partial")
	if err != nil {
		return err
	}
	if !query.Has("service") {
		return badParameter("Say which testing the report is of, as in service=SAST.")
	}
	isPartial, err := boolParameter(query, "partial")
	if err != nil {
		return err
	}

	release, err := s.admitUpload(w, r, sarif.MaxSize)
	if err != nil {
		return err
	}
	defer release()

	ctx, fileID := tools.AttachStream(r.Context(), r.Body)
	in := findings.ResultsRequest{
		ProductRef: tools.ProductRef{ProductID: r.PathValue("id")},
		Service:    query.Get("service"),
		Scope:      query.Get("scope"),
		Version:    query.Get("version"),
		Partial:    isPartial,
		FileID:     fileID,
	}
	upload, err := tools.Value[findings.Upload](s.Gate.Call(ctx, in.Request()))
	if err != nil {
		discardBody(r)
		return err
	}
	return writeJSON(w, http.StatusOK, upload)
}

// uploadEvidence submits the file that is the body.
func (s *Server) uploadEvidence(w http.ResponseWriter, r *http.Request) error {
	query, err := parseQuery(r, "type", "scope", "version", "name", "replaces")
	if err != nil {
		return err
	}
	if !query.Has("type") {
		return badParameter("Say which evidence the file is, as in type=sbom.")
	}
	if len(query.Get("name")) > tools.MaxLine {
		return badParameter("That name is too long for a file.")
	}
	evidenceType, _ := evidence.FindType(s.Gate.Policy(), query.Get("type")) // the tool refuses an unknown one

	limit := scan.MaxSize(evidenceType)
	release, err := s.admitUpload(w, r, limit)
	if err != nil {
		return err
	}
	defer release()
	content, err := readBody(r, limit)
	if err != nil {
		return err
	}

	in := evidence.Request{
		ProductRef: tools.ProductRef{ProductID: r.PathValue("id")},
		Type:       query.Get("type"),
		Replaces:   query.Get("replaces"),
		Scope:      query.Get("scope"),
		Version:    query.Get("version"),
	}
	change, err := s.submitFile(r.Context(), in, cmp.Or(query.Get("name"), evidenceType), content)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, change.Receipt())
}

func (s *Server) submitFile(
	ctx context.Context,
	in evidence.Request,
	name string,
	content []byte,
) (evidence.Change, error) {
	ctx, in.FileID = tools.Attach(ctx, name, content)
	defer tools.Detach(ctx)
	return tools.Value[evidence.Change](s.Gate.Call(ctx, evidence.Submission(in)))
}
