package evidence

import (
	"net/url"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/document"
	"prodsec/rules/secret"
	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
	"prodsec/tools/scan"
)

// Request is the arguments of submit_evidence.
type Request struct {
	tools.ProductRef
	Type    string `json:"evidence_type" jsonschema:"Such as architecture_diagram, threat_model or sbom"`
	URL     string `json:"url,omitempty" max:"2000" jsonschema:"Give one of url, text and file_id"`
	Text    string `json:"text,omitempty" max:"10000"`
	FileID  string `json:"file_id,omitempty"`
	Scope   string `json:"scope,omitempty" max:"200" jsonschema:"For an SBOM: the part of the product, such as backend. By default, the SBOM's own subject"`
	Expires string `json:"expires,omitempty" jsonschema:"The last day on which it is valid, as YYYY-MM-DD, or a time"`
}

// Change is the result of submit_evidence.
type Change struct {
	EvidenceID string `json:"evidence_id"`
	edit.Change
	// Scan is set for an SBOM that is a file, and Decides for a VEX file. Both are restricted.
	Scan    *scan.Report       `json:"scan,omitempty"`
	Decides *review.VEXPreview `json:"decides,omitempty"`
	// Scope and SBOM are set with Scan, and are about this file alone.
	Scope string       `json:"scope,omitempty"`
	SBOM  *review.SBOM `json:"sbom,omitempty"`
	// Flagged counts, by kind, what the scan of its text found. It is restricted too.
	Flagged document.Counts `json:"flagged,omitempty"`
}

var submitEvidence = tools.Define(tools.Tool[readyEvidence, Change]{
	Name:        "submit_evidence",
	Description: "Submit a link or a text as evidence, for a reviewer to accept. test_credentials takes only a reference to a vault entry.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Sensitive:   true,
	Prepare:     readEvidence,
	Run:         runSubmitEvidence,
	Card:        submittedCard,
	Forms:       []tools.Form{{Name: "evidence", Build: submitForm}},
	Cues:        submitCues,
})

func runSubmitEvidence(c *tools.Context, in readyEvidence) (Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Change{}, err
	}
	item := rules.Evidence{
		Type: in.Type, Scope: in.Scope, ScopeGiven: in.Scope != "", URL: in.URL, Text: in.Text,
		Submitted: c.Act(""), Review: rules.ReviewPending, DatedAt: c.Now,
	}
	if item.Scope == "" && in.scanned.SBOM != nil {
		item.Scope = rules.Fold(in.scanned.SBOM.Subject.Scope())
	}
	if in.Expires != "" {
		if item.ValidUntil, err = tools.ParseDeadline(c, "expires", in.Expires, 0); err != nil {
			return Change{}, err
		}
	}
	if in.FileID != "" {
		if item.File, err = c.KeepAttachment(in.FileID); err != nil {
			return Change{}, err
		}
		if err := in.scanned.Keep(c.Tx, in.FileID); err != nil {
			return Change{}, err
		}
	}
	c.Foresee(in.asDocument)
	e := edit.New(c, f)
	if err := e.EnsureOpen(); err != nil {
		return Change{}, err
	}
	if err := e.Submit(&item, edit.Fresh); err != nil {
		return Change{}, err
	}
	out := Change{EvidenceID: item.ID}
	if out.Change, err = e.Finish(); err != nil {
		return out, err
	}
	if out.Flagged, _, err = review.FlagsOf(c, item); err != nil {
		return out, err
	}
	if len(out.Flagged) > 0 {
		c.Restrict()
	}
	if in.scanned.SBOM == nil {
		out.Decides, err = review.VEXPreviewOf(c, e.Facts, item)
		return out, err
	}
	report, err := scan.Of(c, e.Facts)
	out.Scan, out.Scope, out.SBOM = new(report.Brief()), item.Scope, review.SBOMOf(c, e.Facts, item)
	return out, err
}

// readyEvidence is a request that has been checked, and whose file has been read.
type readyEvidence struct {
	Request
	scanned    scan.Reading
	asDocument document.Reading
}

func readEvidence(s tools.Settings, in *readyEvidence) error {
	checked, err := checkEvidence(s, in.Request)
	if err != nil {
		return err
	}
	in.Request = checked
	in.scanned, err = scan.Read(s, in.Type, in.FileID)
	if err != nil {
		return err
	}
	in.asDocument = s.ReadAttachment()
	return nil
}

// checkEvidence needs no data, so a door can make these checks before anything is queued.
func checkEvidence(s tools.Settings, in Request) (Request, error) {
	in.URL, in.Text = strings.TrimSpace(in.URL), strings.TrimSpace(in.Text)
	name, known := FindType(s.Policy, in.Type)
	if !known {
		return in, tools.BadArgument("evidence_type", "There is no evidence type %q; %s", in.Type, spell.Hint(in.Type, s.Policy.EvidenceNames()))
	}
	in.Type, in.Scope = name, rules.Fold(in.Scope)
	if in.Scope != "" && in.Type != rules.SBOMType {
		return in, tools.BadArgument("scope", "Only an SBOM has a scope, so leave that out.")
	}
	given := slices.DeleteFunc([][2]string{{"url", in.URL}, {"text", in.Text}, {"file_id", in.FileID}}, func(g [2]string) bool { return g[1] == "" })
	if len(given) != 1 {
		return in, tools.BadArgument("url", "Give exactly one of a link, a text and a file.")
	}
	field, content := given[0][0], given[0][1]
	if in.Type == rules.CredentialsType {
		if field == "file_id" || !secret.IsReference(content) {
			return in, tools.BadArgument(field, "Test credentials are never stored here, so I have not kept that. "+
				"Give only a reference to an entry in your vault, such as a link to it or op://Security/Gateway.")
		}
		if !IsLink(content) {
			in.URL, in.Text = "", content
		}
	}
	if in.Type == rules.VEXType && field != "file_id" {
		return in, tools.BadArgument(field, "VEX is read as it is submitted, so give the file itself.")
	}
	if in.URL != "" && !IsLink(in.URL) {
		return in, tools.BadArgument("url", "A link must begin with https:// or http://, and have no spaces.")
	}
	return in, nil
}

// IsLink reports whether text is one web address.
func IsLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && len(strings.Fields(text)) == 1
}

// FindType takes a type's name or title, as people write them.
func FindType(policy *rules.Policy, typed string) (name string, ok bool) {
	for _, t := range policy.EvidenceTypes {
		if folded := rules.Fold(card.Words(typed)); folded == card.Words(t.Name) || folded == rules.Fold(t.Title) {
			return t.Name, true
		}
	}
	return "", false
}

// submittedCard shows an SBOM's scan, or what a VEX file would decide, in place of the readiness.
func submittedCard(l card.Layout, r Change) card.Card {
	c := edit.DoneCard(l, r.Change)
	review.AddFlagWarning(&c, r.Flagged, r.EvidenceID)
	switch {
	case r.Scan != nil:
		if r.SBOM != nil && r.SBOM.Accepting != nil {
			c.Add("", card.NewLine(card.Waiting, review.SBOMText(r.Scope, review.SBOM{Accepting: r.SBOM.Accepting})...))
		}
		done := c.Sections
		c = scan.SummaryCard(l, r.Report.ProductVersion, *r.Scan)
		c.Sections = append(done, c.Sections...)
	case r.Decides != nil:
		c.Add("", card.NewLine(card.Waiting, card.Plain(review.VEXText(*r.Decides))))
		c.Add("", card.Lines(r.Decides.Findings, func(item scan.Finding) card.Line { return scan.DrawFinding(l, item) })...)
	default:
		done := c.Sections
		c = readiness.Card(l, r.Report)
		c.Sections = append(done, c.Sections...)
		return c
	}
	c.Actions = append(c.Actions, card.Button("Readiness", "check_assessment_readiness", tools.ProductRef{ProductID: tools.RefOf(r.Report.ProductVersion)}))
	return c
}

// BriefCard implements [tools.BriefResult]. What a scan has found is too important to leave out.
func (c Change) BriefCard(l card.Layout) (card.Card, bool) {
	if c.Scan != nil || c.Decides != nil || len(c.Flagged) > 0 {
		return card.Card{}, false
	}
	return c.Change.BriefCard(l)
}
