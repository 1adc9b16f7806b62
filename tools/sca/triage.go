package sca

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// TriageRequest is the arguments of triage_vulnerability.
type TriageRequest struct {
	tools.ProductRef
	ID        string        `json:"id" jsonschema:"Any of the vulnerability's ids, such as CVE-2021-44228"`
	Component string        `json:"component,omitempty" max:"700" jsonschema:"Its name, or its name, a space and its version; by default every one that has the vulnerability"`
	Decision  rules.Outcome `json:"decision" enum:"not_affected,fixed,accepted,affected" jsonschema:"affected undoes an earlier decision"`
	Reason    string        `json:"reason" max:"500"`
	Until     string        `json:"until,omitempty" jsonschema:"For accepted: the last day, as YYYY-MM-DD, or a time"`
	tools.Seen
}

// Triaged is the result of triage_vulnerability.
type Triaged struct {
	tools.ProductVersion
	// Findings are those that were decided, as they are now. Blocking counts all that still block.
	Findings []scan.Finding `json:"findings"`
	Blocking int            `json:"blocking"`
}

var triageVulnerability = tools.Define(tools.Tool[TriageRequest, Triaged]{
	Name: "triage_vulnerability",
	Description: "Mark a finding not affected, fixed, or accepted until a date. " +
		"The decision holds in later versions while the component is the same.",
	Class:   tools.Approve,
	Prepare: checkTriageRequest,
	Run:     triage,
	Card:    triagedCard,
	Forms:   []tools.Form{{Name: "triage", Build: triageForm}},
})

func checkTriageRequest(_ tools.Settings, in *TriageRequest) error {
	in.ID = strings.TrimSpace(in.ID)
	in.Reason = tools.OneLine(in.Reason)
	switch {
	case in.Decision == rules.Accepted && in.Until == "":
		return tools.BadArgument("until", "A risk is accepted until a date, so give the last day.")
	case in.Decision != rules.Accepted && in.Until != "":
		const message = "Only an accepted risk has a last day. Leave it out, or accept the risk instead."
		return tools.BadArgument("until", message)
	}
	return nil
}

func triage(c *tools.Context, in TriageRequest) (Triaged, error) {
	f, findings, err := in.loadFindings(c)
	if err != nil {
		return Triaged{}, err
	}
	if err := in.checkSeen(c, f, findings[0]); err != nil {
		return Triaged{}, err
	}

	decision := rules.Triage{Outcome: in.Decision, Decided: c.Act(in.Reason)}
	if in.Until != "" {
		decision.Until, err = tools.ParseDeadline(c, "until", in.Until, c.Policy.MaxWaiver)
		if err != nil {
			return Triaged{}, err
		}
	}

	out := Triaged{ProductVersion: tools.ProductVersionOf(f)}
	for _, found := range findings {
		decision.Package = found.Package
		decision.IDs = found.IDs
		if err := saveDecision(c, &f, found.Finding, decision); err != nil {
			return Triaged{}, err
		}
		out.Findings = append(out.Findings, scan.NewFinding(c, found.Finding, rules.Triages{decision}))
	}
	out.Blocking = len(c.Policy.Blocking(f, c.Now))
	return out, nil
}

// loadFindings returns the one or more findings that the request names, and the version that has them.
// It refuses a caller who may not decide on them.
func (in TriageRequest) loadFindings(c *tools.Context) (rules.Facts, []scan.Finding, error) {
	versions, err := in.loadVersions(c)
	if err != nil {
		return rules.Facts{}, nil, err
	}

	title := tools.ProductVersionOf(versions[0]).Title()
	refusal := tools.Refuse(tools.Conflict, "%s has no SBOM that counts, so it has no finding to decide.", title)
	for _, f := range versions {
		report, err := scan.Of(c, f)
		if err != nil {
			return rules.Facts{}, nil, err
		}
		if report.SBOM == nil {
			continue
		}
		if err := c.AuthorizeApproval(f); err != nil {
			return rules.Facts{}, nil, err
		}
		if findings := in.filter(report.Findings); len(findings) > 0 {
			return f, findings, nil
		}
		refusal = in.notFound(title, report.Findings)
	}
	return rules.Facts{}, nil, refusal
}

// loadVersions returns the versions to look in, in order. An assessment's id names one version.
// A product's name or id also stands for its live versions.
func (in TriageRequest) loadVersions(c *tools.Context) ([]rules.Facts, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return nil, err
	}
	if tools.AssessmentID.MatchString(in.ProductID) {
		return []rules.Facts{f}, nil
	}

	earlier, err := c.EarlierLiveVersions(f.Product.ID)
	if err != nil {
		return nil, err
	}
	return append([]rules.Facts{f}, earlier...), nil
}

func (in TriageRequest) filter(findings []scan.Finding) []scan.Finding {
	var named []scan.Finding
	for _, f := range findings {
		isComponent := strings.EqualFold(in.Component, f.Label()) || strings.EqualFold(in.Component, f.Name)
		if f.HasName(in.ID) && (in.Component == "" || isComponent) {
			named = append(named, f)
		}
	}
	return named
}

// notFound refuses a request that names none of the findings.
func (in TriageRequest) notFound(title string, findings []scan.Finding) *tools.Refusal {
	message := title + " has no finding " + in.ID
	if in.Component != "" {
		message += " in " + in.Component
	}
	message += "."

	// An erratum for several CVEs can be a single finding.
	i := slices.IndexFunc(findings, func(f scan.Finding) bool {
		return !f.HasName(in.ID) && slices.Contains(f.CVEs(), strings.ToUpper(in.ID))
	})
	if i >= 0 {
		erratum := findings[i].ID()
		message = in.ID + " is one of several that " + erratum + " fixes. Give that id to decide them together."
	}
	return &tools.Refusal{Code: tools.NotFound, Field: "id", Message: message}
}

// checkSeen refuses the request if something that affects the finding has changed since the caller saw it.
func (in TriageRequest) checkSeen(c *tools.Context, f rules.Facts, finding scan.Finding) error {
	return in.Check(c, f, func(e store.Event) bool {
		wasDecided := e.Kind == store.EventFinding && (e.Subject == rules.VEXType || finding.HasName(e.Subject))
		mayAddComponents := in.Component == "" && e.Subject == rules.SBOMType
		return wasDecided || mayAddComponents || e.Kind == store.EventVersion
	})
}

// saveDecision stores a decision, adds it to f, and tells the owners.
func saveDecision(c *tools.Context, f *rules.Facts, found rules.Finding, decision rules.Triage) error {
	if err := c.AddTriage(f.Product.ID, decision); err != nil {
		return err
	}
	f.Triages = append(f.Triages, decision)

	event := findingTriaged{ID: found.ID(), Component: found.Label(), Outcome: string(decision.Outcome)}
	if !decision.Until.IsZero() {
		event.Until = decision.Until.In(c.Zone)
	}
	if err := c.RecordEvent(f, decision.Decided, event); err != nil {
		return err
	}
	return c.NotifyOwners(f.Product)
}

type findingTriaged struct {
	ID        string `json:"id"`
	Component string `json:"component"`
	Outcome   string `json:"outcome"`
	// Until is in the configured time zone.
	Until time.Time `json:"until,omitzero"`
}

func (e findingTriaged) Describe(tools.Tense) store.Event {
	summary := "marked " + e.ID + " in " + e.Component + " as " + card.Words(e.Outcome)
	if !e.Until.IsZero() {
		summary += " until " + tools.FormatDeadline(e.Until, e.Until.Location())
	}
	return store.Event{Action: "finding_triaged", Kind: store.EventFinding, Subject: e.ID, Summary: summary}
}
