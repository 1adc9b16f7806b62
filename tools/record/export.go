package record

import (
	"errors"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// BundleRequest is the arguments of export_assessment.
type BundleRequest struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment, with its last sign-off"`
}

// A Record is the data of a bundle's report. It is also in the bundle, as record.json.
type Record struct {
	AssessmentID string       `json:"assessment_id"`
	Status       rules.Status `json:"status"`
	ExportedAt   time.Time    `json:"exported_at"`
	ExportedBy   rules.Person `json:"exported_by"`
	AuditHead    string       `json:"audit_head"`
	// Current is nil while a sign-off is in force.
	Current *Dossier `json:"current"`
	// SignOffs are newest first.
	SignOffs []Signed `json:"sign_offs"`
	// LastSignedOff is the version that customers run, if the product has moved on to another.
	LastSignedOff *Signed `json:"last_signed_off,omitempty"`
	// Since is the product's history after the sign-off in force.
	Since []store.Event `json:"since"`
	// Comments are those about the assessments in the bundle, and about the product as a whole, oldest first.
	Comments []store.Comment `json:"comments,omitempty"`
	// Erased are the ids of the evidence whose file an admin has erased.
	Erased []string `json:"erased"`
}

// Signed is a sign-off's dossier, with what has happened to the sign-off.
type Signed struct {
	Dossier Dossier   `json:"dossier"`
	Revoked rules.Act `json:"revoked,omitzero"`
	// Fault is set if the sign-off does not replay, or has changed since it was sealed.
	Fault string `json:"fault,omitempty"`
}

var exportAssessment = tools.Define(tools.Tool[BundleRequest, tools.Download]{
	Name: "export_assessment",
	Description: "One assessment for an auditor: " +
		"a zip file of a report, the same as JSON, its policy and its evidence.",
	Class: tools.Direct,
	Needs: tools.Reviewer,
	Run:   export,

	ReadsAuditLog: true,
})

func export(c *tools.Context, in BundleRequest) (tools.Download, error) {
	f, lastSignOff, err := in.load(c)
	if err != nil {
		return tools.Download{}, err
	}
	b, err := newBundle(c, f)
	if err != nil {
		return tools.Download{}, err
	}

	if lastSignOff != nil {
		if err := b.addLastSignOff(lastSignOff.ID); err != nil {
			return tools.Download{}, err
		}
	}
	if err := b.addSignOffs(); err != nil {
		return tools.Download{}, err
	}
	if err := b.addPresent(); err != nil {
		return tools.Download{}, err
	}
	if err := b.addComments(); err != nil {
		return tools.Download{}, err
	}
	if err := b.addEvidence(); err != nil {
		return tools.Download{}, err
	}
	if err := b.addReport(); err != nil {
		return tools.Download{}, err
	}

	content, err := b.files.zip(c.Now)
	if err != nil {
		return tools.Download{}, err
	}
	return tools.Download{File: rules.File{Name: f.Assessment.ID + ".zip", Size: len(content)}, Content: content}, nil
}

// load returns the assessment to export. If a product was named, it also returns any sign-off of an earlier version.
// If the current version has no assessment, the signed-off one is exported in its place.
func (in BundleRequest) load(c *tools.Context) (rules.Facts, *rules.SignOff, error) {
	f, err := c.Load(tools.Contribute, "assessment_id", in.AssessmentID)
	if err != nil {
		return rules.Facts{}, nil, err
	}
	if tools.AssessmentID.MatchString(in.AssessmentID) {
		return f, nil, nil
	}

	earlier, err := c.EarlierSignOff(f.Product.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return rules.Facts{}, nil, err
	}
	hasCurrent := f.Assessment != nil
	hasEarlier := earlier.Assessment != nil
	switch {
	case hasCurrent && hasEarlier:
		return f, earlier.Assessment.SignOff, nil
	case hasCurrent:
		return f, nil, nil
	case hasEarlier:
		return earlier, nil, nil
	default:
		const format = "%s has no assessment. For an earlier version's, give its id."
		return rules.Facts{}, nil, tools.Refuse(tools.Conflict, format, tools.ProductVersionOf(f).Title())
	}
}
