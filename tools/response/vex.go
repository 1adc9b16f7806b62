package response

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/rules/openvex"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// VEXRequest is the arguments of export_vex.
type VEXRequest struct {
	tools.ProductVersionRef
	Author    string `json:"author,omitempty" jsonschema:"Who publishes it, such as your company"`
	Reasons   bool   `json:"reasons,omitempty" jsonschema:"Publish the reviewers' own words, which are otherwise restricted"`
	ByPackage bool   `json:"by_package,omitempty" jsonschema:"Name only the packages, for a scanner that cannot identify the product"`
}

var exportVEX = tools.Define(tools.Tool[VEXRequest, tools.Download]{
	Name:        "export_vex",
	Description: "The reviewers' decisions on one version's vulnerabilities, as an OpenVEX file for customers.",
	Class:       tools.Direct,
	Run:         export,
})

func export(c *tools.Context, in VEXRequest) (tools.Download, error) {
	f, err := in.View(c)
	if err != nil {
		return tools.Download{}, err
	}
	if err := c.Authorize(tools.Contribute, f.Product); err != nil {
		return tools.Download{}, err
	}
	title := tools.ProductVersionOf(f).Title()
	if f.Assessment == nil || f.Assessment.Status == rules.StatusCancelled || len(f.Assessment.Scans) == 0 {
		const format = "%s has no SBOM that counts, so there is nothing to export. You can name another version."
		return tools.Download{}, tools.Refuse(tools.Conflict, format, title)
	}

	all, err := decisionsIn(c, f)
	if err != nil {
		return tools.Download{}, err
	}
	if in.ByPackage {
		for i := range all {
			all[i].Product = all[i].Package
		}
	}
	decisions := openvex.Decided(all)
	if len(decisions) == 0 {
		const format = "No reviewer has decided on a vulnerability in %s, and a VEX file cannot be empty."
		return tools.Download{}, tools.Refuse(tools.Conflict, format, title)
	}

	publisher := openvex.Publisher{
		Name:     fmt.Sprint(f.Product.ID, " ", f.Product.CreatedAt.UnixMilli(), " ", f.Version.Name),
		Author:   cmp.Or(in.Author, "The security team of "+f.Product.Name),
		Revision: f.Product.Revision,
		Reasons:  in.Reasons,
	}
	content, err := json.MarshalIndent(publisher.Publish(decisions, c.Now), "", "  ")
	if err != nil {
		return tools.Download{}, fmt.Errorf("encode VEX: %w", err)
	}
	content = append(content, '\n')
	file := rules.File{Name: f.Assessment.ID + ".openvex.json", Size: len(content)}
	return tools.Download{File: file, Content: content}, nil
}

// decisionsIn returns the decisions on the findings of the SBOMs that count in f's assessment.
// It includes the undecided findings, because they may contradict another SBOM's decisions.
func decisionsIn(c *tools.Context, f rules.Facts) ([]openvex.Decision, error) {
	var all []openvex.Decision
	for _, e := range f.Assessment.Evidence {
		isCounted := slices.ContainsFunc(f.Assessment.Scans, func(s rules.Scan) bool { return s.EvidenceID == e.ID })
		if !isCounted {
			continue
		}
		decisions, err := decisionsInSBOM(c, f, e)
		if err != nil {
			return nil, err
		}
		all = append(all, decisions...)
	}
	return all, nil
}

func decisionsInSBOM(c *tools.Context, f rules.Facts, e rules.Evidence) ([]openvex.Decision, error) {
	file, err := c.SBOMFile(e.File.ID)
	if err != nil {
		return nil, err
	}
	findings, err := c.Findings(file.Inventory)
	if err != nil || len(findings) == 0 {
		return nil, err
	}
	urls, err := packageURLsIn(c, e)
	if err != nil {
		return nil, err
	}

	products := file.Subject.Identifiers(f.Product.Name, f.Version.Name)
	var all []openvex.Decision
	for _, found := range findings {
		found.Scopes = []string{e.Scope}
		for _, product := range products {
			for _, url := range urls.Of(found.Package) {
				decision := openvex.Decision{
					Product: product,
					Package: url,
					Finding: found,
					Triage:  f.Triages.On(found),
				}
				all = append(all, decision)
			}
		}
	}
	return all, nil
}

// packageURLsIn reads an SBOM's file again, because a scanner knows a package only by the URL that is written there.
func packageURLsIn(c *tools.Context, e rules.Evidence) (sbom.PackageURLs, error) {
	content, err := c.FileContent(e.File.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil, tools.Refuse(tools.Conflict, "An admin has erased the SBOM %s. Submit it again first.", e.ID)
	}
	if err != nil {
		return nil, err
	}
	urls, err := sbom.ReadPackageURLs(content)
	if err != nil {
		return nil, fmt.Errorf("read %s again: %w", e.ID, err)
	}
	return urls, nil
}
