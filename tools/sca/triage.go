package sca

import (
	"errors"
	"fmt"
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
	// Findings are those that were decided, as they now stand, and Blocking counts all that still block.
	Findings []scan.Finding `json:"findings"`
	Blocking int            `json:"blocking"`
}

var triage = tools.Define(tools.Tool[TriageRequest, Triaged]{
	Name:        "triage_vulnerability",
	Description: "Mark a finding not affected, fixed, or accepted until a date. The decision holds in later versions while the component is the same.",
	Class:       tools.Approve,
	Prepare:     checkTriage,
	Run:         runTriage,
	Card:        triagedCard,
	Forms:       []tools.Form{{Name: "triage", Build: triageForm}},
	Cues:        triageCues,
})

func runTriage(c *tools.Context, in TriageRequest) (Triaged, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Triaged{}, err
	}
	f, findings, err := in.choose(c, f)
	if err != nil {
		return Triaged{}, err
	}
	decision := rules.Triage{Outcome: in.Decision, Decided: c.Act(in.Reason)}
	if in.Until != "" {
		if decision.Until, err = tools.ParseDeadline(c, "until", in.Until, c.Policy.MaxWaiver); err != nil {
			return Triaged{}, err
		}
	}
	out := Triaged{ProductVersion: tools.ProductVersionOf(f)}
	for _, found := range findings {
		decision.Package, decision.IDs = found.Package, found.IDs
		if err := decide(c, &f, found.Finding, decision); err != nil {
			return out, err
		}
		out.Findings = append(out.Findings, scan.Standing(c, found.Finding, rules.Triages{decision}))
	}
	out.Blocking = len(c.Policy.Blocking(f, c.Now))
	return out, nil
}

func checkTriage(_ tools.Settings, in *TriageRequest) error {
	in.ID, in.Reason = strings.TrimSpace(in.ID), strings.Join(strings.Fields(in.Reason), " ")
	switch {
	case in.Decision == rules.Accepted && in.Until == "":
		return tools.BadArgument("until", "A risk is accepted until a date, so give the last day.")
	case in.Decision != rules.Accepted && in.Until != "":
		return tools.BadArgument("until", "Only an accepted risk has a last day. Leave it out, or accept the risk instead.")
	}
	return nil
}

// choose finds the findings that are meant and the assessment that has them, if the caller may decide on them
// and has seen how they stand. A product stands for its last signed-off version where its current one lacks them.
func (in TriageRequest) choose(c *tools.Context, f rules.Facts) (rules.Facts, []scan.Finding, error) {
	versions := []rules.Facts{f}
	if !tools.AssessmentID.MatchString(in.ProductID) {
		signed, err := c.EarlierSignOff(f.Product.ID)
		if err == nil {
			versions = append(versions, signed)
		} else if !errors.Is(err, store.ErrNotFound) {
			return f, nil, err
		}
	}
	title := tools.ProductVersionOf(f).Title()
	refusal := tools.Refuse(tools.Conflict, "%s has no SBOM that counts, so it has no finding to decide.", title)
	for _, version := range versions {
		report, err := scan.Of(c, version)
		if err != nil {
			return f, nil, err
		}
		if report.SBOM == nil {
			continue
		}
		if err := c.AuthorizeApproval(version); err != nil {
			return f, nil, err
		}
		findings := slices.DeleteFunc(slices.Clone(report.Findings), func(found scan.Finding) bool { return !in.names(found) })
		if len(findings) > 0 {
			return version, findings, in.checkSeen(c, version, findings)
		}
		message := strings.TrimSuffix(title+" has no finding "+in.ID+" in "+in.Component, " in ") + "."
		if i := slices.IndexFunc(report.Findings, in.isPartOf); i >= 0 {
			message = in.ID + " is one of several that " + report.Findings[i].ID() + " fixes. Give that id to decide them together."
		}
		refusal = &tools.Refusal{Code: tools.NotFound, Field: "id", Message: message}
	}
	return f, nil, refusal
}

func (in TriageRequest) names(f scan.Finding) bool {
	inComponent := in.Component == "" || strings.EqualFold(in.Component, f.Label()) || strings.EqualFold(in.Component, f.Name)
	return inComponent && f.IsCalled(in.ID)
}

// isPartOf reports whether the id is one of the CVEs of an erratum that is a single finding.
func (in TriageRequest) isPartOf(f scan.Finding) bool {
	return !f.IsCalled(in.ID) && slices.Contains(f.CVEs(), strings.ToUpper(in.ID))
}

func (in TriageRequest) checkSeen(c *tools.Context, f rules.Facts, findings []scan.Finding) error {
	return in.Check(c, f, func(e store.Event) bool {
		return e.Kind == store.EventFinding && (e.Subject == rules.VEXType || findings[0].IsCalled(e.Subject)) ||
			in.Component == "" && e.Subject == rules.SBOMType || e.Kind == store.EventVersion
	})
}

// decide stores a decision, keeps f in step, and tells the team.
func decide(c *tools.Context, f *rules.Facts, found rules.Finding, decision rules.Triage) error {
	f.Triages = append(f.Triages, decision)
	if err := c.AddTriage(f.Product.ID, decision); err != nil {
		return err
	}
	event := findingTriaged{ID: found.ID(), Component: found.Label(), Outcome: string(decision.Outcome)}
	if !decision.Until.IsZero() {
		event.Until = decision.Until.In(c.Zone)
	}
	if err := c.RecordEvent(f, c.Act(decision.Decided.Reason), event); err != nil {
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
		summary += " until " + tools.Until(e.Until, e.Until.Location())
	}
	return store.Event{Action: "finding_triaged", Kind: store.EventFinding, Subject: e.ID, Summary: summary}
}

func triageForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	decisions := []card.Option{
		{Label: "Not affected", Value: string(rules.NotAffected)},
		{Label: "Fixed", Value: string(rules.Fixed)},
		{Label: "Accept the risk until a date", Value: string(rules.Accepted)},
		{Label: "Affected (undo a decision)", Value: string(rules.Affected)},
	}
	limit := fmt.Sprintf("Only for an accepted risk. At most %d days from now.", c.Policy.MaxWaiver/rules.Day)
	return card.Form{
		Title:  "Triage a finding",
		Submit: "Decide",
		Intro:  tools.FormIntro(f, in.Topic),
		Fields: []card.Field{
			{Name: "decision", Label: "Decision", Kind: card.ChoiceField, Options: decisions, Hint: "It holds in later versions while the component is the same."},
			{Name: "reason", Label: "Reason", Kind: card.TextField, MaxLength: 500, Hint: "Only the owners and reviewers see this."},
			{Name: "until", Label: "Last day", Kind: card.DateField, Optional: true, Hint: limit},
		},
	}, nil
}
