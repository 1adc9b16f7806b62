package httpapi

// This file has the part of Dependency-Track's API that its clients use to upload an SBOM.
// They name no product, so the token gives it. There is no route for findings: an empty list would pass their checks.

import (
	"context"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
)

// withAPIKey runs h for the pipeline whose token is in the header X-Api-Key.
func (s *Server) withAPIKey(h handler) handler {
	h = s.openToPipelines(pipelinesOnly(h))
	return func(w http.ResponseWriter, r *http.Request) error {
		if key := r.Header.Get("X-Api-Key"); key != "" {
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+key)
		}
		return h(w, r)
	}
}

func pipelinesOnly(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if tools.CallerFrom(r.Context()).Pipeline == "" {
			const message = "This route needs a product's token, from prodsec token create --product."
			return newError(http.StatusForbidden, string(tools.Forbidden), message)
		}
		return h(w, r)
	}
}

type bomResponse struct {
	Token       uuid.UUID `json:"token"`
	ProjectUUID uuid.UUID `json:"projectUuid"`
}

// uploadBOM submits an SBOM, whose scope is the project's name.
func (s *Server) uploadBOM(w http.ResponseWriter, r *http.Request) error {
	release, err := s.admitUpload(w, r, maxBOMRequest)
	if err != nil {
		return err
	}
	defer release()
	upload, err := parseBOMRequest(r)
	if err != nil {
		return err
	}

	productID := tools.CallerFrom(r.Context()).Pipeline
	version, err := s.versionIfKnown(r.Context(), productID, upload.ProjectVersion)
	if err != nil {
		return err
	}
	in := evidence.Request{
		ProductRef: tools.ProductRef{ProductID: productID},
		Type:       rules.SBOMType,
		Scope:      upload.ProjectName,
		Version:    version,
	}
	change, err := s.submitFile(r.Context(), in, "bom", upload.BOM)
	if err != nil {
		return err
	}
	return writeJSON(
		w,
		http.StatusOK,
		bomResponse{Token: uuid.New(), ProjectUUID: projectUUID(productID, change.Scope)},
	)
}

// versionIfKnown returns name if it is one of the product's versions. A build's own, such as 1.4.0-SNAPSHOT, is
// usually not. It then returns "", as for an upload that names no version.
func (s *Server) versionIfKnown(ctx context.Context, productID, name string) (string, error) {
	if rules.Fold(name) == tools.CurrentVersion {
		return name, nil
	}
	known, err := store.ReadValue(ctx, s.DB, func(tx *store.Tx) ([]string, error) {
		return tx.VersionNames(productID)
	})
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(known, func(version string) bool { return rules.SameVersion(version, name) }) {
		return "", nil
	}
	return name, nil
}

// projectUUID gives a scope the id that clients expect a project to have.
func projectUUID(productID, scope string) uuid.UUID {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("prodsec://products/"+productID+"/"+rules.Fold(scope)))
}

type processingResponse struct {
	Processing bool `json:"processing"`
}

// pollBOM says whether the product's SBOMs wait to be matched. That is all that can be left of any upload,
// so the upload's token is not looked at.
func (s *Server) pollBOM(w http.ResponseWriter, r *http.Request) error {
	query := readiness.GateQuery{Product: tools.CallerFrom(r.Context()).Pipeline}
	report, err := tools.Value[readiness.Report](s.Gate.Call(r.Context(), query.Request()))
	if err != nil {
		return err
	}
	if report.Retired {
		return tools.Refuse(tools.Conflict, "%s is retired.", report.ProductName)
	}
	return writeJSON(w, http.StatusOK, processingResponse{Processing: report.Matching})
}

type projectResponse struct {
	UUID    uuid.UUID `json:"uuid"`
	Name    string    `json:"name"`
	Version string    `json:"version"`
}

// lookUpProject finds every project, because any name can be a scope. It reads nothing.
func lookUpProject(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	productID := tools.CallerFrom(r.Context()).Pipeline
	name := query.Get("name")
	project := projectResponse{UUID: projectUUID(productID, name), Name: name, Version: query.Get("version")}
	return writeJSON(w, http.StatusOK, project)
}
