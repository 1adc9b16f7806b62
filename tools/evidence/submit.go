package evidence

import (
	"prodsec/rules"
	"prodsec/rules/checklist"
	"prodsec/rules/document"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/extract"
	"prodsec/tools/review"
	"prodsec/tools/scan"
)

// Request is the arguments of submit_evidence.
type Request struct {
	tools.ProductRef
	Type     string `json:"evidence_type" jsonschema:"Such as architecture_diagram, threat_model or sbom"`
	URL      string `json:"url,omitempty" max:"2000" jsonschema:"Give one of url, text and file_id"`
	Text     string `json:"text,omitempty" max:"10000"`
	FileID   string `json:"file_id,omitempty"`
	Scope    string `json:"scope,omitempty" max:"200" jsonschema:"For an SBOM: the part of the product, such as backend. By default, the SBOM's own subject"`
	Version  string `json:"version,omitempty" jsonschema:"For an SBOM or VEX file of an earlier version that is still live"`
	Expires  string `json:"expires,omitempty" jsonschema:"The last day on which it is valid, as YYYY-MM-DD, or a time"`
	Replaces string `json:"replaces,omitempty" jsonschema:"The id of the asker's own submission that awaits review, if this is a better revision of it"`
}

// A preparedRequest has been checked, and its file has been read.
type preparedRequest struct {
	Request
	scanned    scan.Reading
	asDocument document.Reading
	checks     *checklist.Summary
}

// Change is the result of submit_evidence.
type Change struct {
	EvidenceID string       `json:"evidence_id"`
	Review     rules.Review `json:"review"`
	// Unnamed is as in [rules.Evidence].
	Unnamed bool `json:"unnamed,omitempty"`
	edit.Change
	// Scan is set for an SBOM that is a file, and Decides for a VEX file. Both are restricted.
	Scan    *scan.Report       `json:"scan,omitempty"`
	Decides *review.VEXPreview `json:"decides,omitempty"`
	// Scope and SBOM are set together with Scan. They describe only this file.
	Scope string       `json:"scope,omitempty"`
	SBOM  *review.SBOM `json:"sbom,omitempty"`
	// Flagged counts, by kind, what the scan of its text found. It is restricted too.
	Flagged document.Counts `json:"flagged,omitempty"`
	// Unread is as in [review.Flags].
	Unread string `json:"unread,omitempty"`
	// Checks is set for a type that has them. Fit is set for an SBOM that is a file, and is restricted.
	Checks *checklist.Summary `json:"checks,omitempty"`
	Fit    *review.Fit        `json:"fit,omitempty"`

	mayReplace bool
}

var submitEvidence = tools.Define(tools.Tool[preparedRequest, Change]{
	Name: "submit_evidence",
	Description: "Submit a link or a text as evidence, for a reviewer to accept. test_credentials takes only a " +
		"reference to a vault entry.",
	Class:           tools.Write,
	Audience:        tools.Members,
	OpenToPipelines: true,
	OnlyAdds:        true,
	Sensitive:       true,
	Prepare:         prepare,
	Plan:            plan,
	Run:             submit,
	Card:            changeCard,
	Forms:           []tools.Form{{Name: "evidence", Build: submitForm}, {Name: "revision", Build: revisionForm}},
	Questions:       submitQuestions,
})

func prepare(s tools.Settings, in *preparedRequest) error {
	if err := in.normalize(s.Policy); err != nil {
		return err
	}
	if err := in.refuseReport(s); err != nil {
		return err
	}
	scanned, err := scan.Read(s, in.Type, in.FileID)
	if err != nil {
		return err
	}
	in.scanned = scanned
	in.asDocument = extract.Attachment(s)
	in.checks = in.runChecks(s)
	if scanned.SBOM != nil {
		s.SetAttachmentAside()
	}
	return nil
}

func plan(c *tools.Context, in *preparedRequest) error { return in.scanned.MatchAhead(c.Tx) }

func submit(c *tools.Context, in preparedRequest) (Change, error) {
	e, err := edit.ForUpload(c, in.ProductID, in.Version)
	if err != nil {
		return Change{}, err
	}
	u, err := newUpload(c, e.Facts, in)
	if err != nil {
		return Change{}, err
	}
	u.Unnamed, err = isUnnamed(e, u.Evidence, in.scanned.SBOM)
	if err != nil {
		return Change{}, err
	}
	u.replaces, err = findReplaced(e, in.Request)
	if err != nil {
		return Change{}, err
	}
	item, isRepeat, err := findRepeated(c, e.Facts, u, in.scanned.SBOM)
	if err != nil {
		return Change{}, err
	}

	if !isRepeat {
		item, err = add(e, u, in)
		if err != nil {
			return Change{}, err
		}
	}
	if err := takeBackReplaced(e, u.replaces.ID, item.ID); err != nil {
		return Change{}, err
	}
	change, err := e.Finish()
	if err != nil {
		return Change{}, err
	}

	out := Change{EvidenceID: item.ID, Review: item.Review, Unnamed: item.Unnamed, Change: change}
	out.Checks = in.checks
	out.mayReplace = isReplaceable(item.Type) && mayRetract(c, e.Facts, item)
	if err := out.addFlags(c, item); err != nil {
		return Change{}, err
	}
	if err := out.addPreview(c, e.Facts, item, in.scanned); err != nil {
		return Change{}, err
	}
	return out, nil
}

// An upload is the evidence that a request describes, before it is stored.
type upload struct {
	rules.Evidence
	takesEffect bool
	// replaces is the zero value unless the request names what it replaces.
	replaces rules.Evidence
}

func newUpload(c *tools.Context, f rules.Facts, in preparedRequest) (upload, error) {
	item := rules.Evidence{
		Type:       in.Type,
		Scope:      in.Scope,
		ScopeGiven: in.Scope != "",
		URL:        in.URL,
		Text:       in.Text,
		Submitted:  c.Act(""),
		Review:     rules.ReviewPending,
		DatedAt:    c.Now,
	}
	if item.Scope == "" && in.scanned.SBOM != nil {
		item.Scope = rules.Fold(in.scanned.SBOM.Subject.Scope())
	}
	if in.Expires != "" {
		validUntil, err := tools.ParseDeadline(c, "expires", in.Expires, 0)
		if err != nil {
			return upload{}, err
		}
		item.ValidUntil = validUntil
	}
	if in.FileID != "" {
		file, err := c.AttachedFile(in.FileID)
		if err != nil {
			return upload{}, err
		}
		item.File = file
	}

	needsNoReview, err := takesEffect(c, f, item, in.scanned.SBOM)
	if err != nil {
		return upload{}, err
	}
	return upload{Evidence: item, takesEffect: needsNoReview}, nil
}

// add stores an upload and its file, and returns it with its id.
func add(e *edit.Edit, u upload, in preparedRequest) (rules.Evidence, error) {
	if err := e.EnsureTakes(u.Evidence); err != nil {
		return rules.Evidence{}, err
	}
	if err := keepFile(e.Context, in); err != nil {
		return rules.Evidence{}, err
	}

	var err error
	if u.takesEffect {
		err = e.SubmitTrusted(&u.Evidence)
	} else {
		err = e.SubmitInPlaceOf(u.replaces, &u.Evidence, edit.Fresh)
	}
	return u.Evidence, err
}

// keepFile stores a request's file, if it has one, and what was read from it.
func keepFile(c *tools.Context, in preparedRequest) error {
	if in.FileID == "" {
		return nil
	}
	if _, err := c.KeepAttachment(in.FileID); err != nil {
		return err
	}
	c.PreloadDocument(in.asDocument)
	return in.scanned.Keep(c.Tx, in.FileID)
}

func (r *Change) addFlags(c *tools.Context, item rules.Evidence) error {
	flags, err := review.FlagsOf(c, item)
	if err != nil {
		return err
	}
	if len(flags.Flagged) > 0 {
		c.Restrict()
	}
	r.Flagged = flags.Flagged
	r.Unread = flags.Unread
	return nil
}

// addPreview adds an SBOM's scan, or what a VEX file would decide. It adds nothing for other evidence.
func (r *Change) addPreview(c *tools.Context, f rules.Facts, item rules.Evidence, scanned scan.Reading) error {
	if scanned.SBOM == nil {
		preview, err := review.VEXPreviewOf(c, f, item)
		if err != nil {
			return err
		}
		r.Decides = preview
		return nil
	}

	report, err := scan.Of(c, f)
	if err != nil {
		return err
	}
	r.Scan = new(report.Brief())
	r.Scope = item.Scope
	r.SBOM = review.SBOMOf(c, f, item)
	r.Fit, err = review.FitOf(c, f, item)
	return err
}
