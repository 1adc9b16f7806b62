package release

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/patch"
	"prodsec/tools/review"
)

// The values of [ScanRetirement.Scope] that are no scope's name.
const (
	everyScope   = "*"
	unnamedScope = "(unnamed)"
)

// maxScopeChoices leaves room for [everyScope] in Slack's longest menu.
const maxScopeChoices = 99

// ScanRetirement is the arguments of retire_scan_scope.
type ScanRetirement struct {
	tools.ProductRef
	Service string `json:"service" jsonschema:"Such as SAST"`
	Scope   string `json:"scope" jsonschema:"Such as backend. * is each one that this version has had no run for, and (unnamed) that of the runs with no scope"`
	Reason  string `json:"reason" max:"500" jsonschema:"Every member can read it"`
	tools.Seen
}

var retireScanScope = tools.Define(tools.Tool[ScanRetirement, edit.Change]{
	Name: "retire_scan_scope",
	Description: "Say that a scope which was scanned for the last sign-off is no longer shipped, or has a new name. " +
		"Its service then completes without it.",
	Class:     tools.Approve,
	Audience:  tools.Members,
	Run:       retireScan,
	Card:      edit.Card,
	Then:      edit.ShowAssessment,
	Forms:     []tools.Form{{Name: review.RetireScansForm, Build: retireScanForm}},
	Questions: retireScanQuestions,
})

func retireScan(c *tools.Context, in ScanRetirement) (edit.Change, error) {
	reason := tools.OneLine(in.Reason)
	if reason == "" {
		return edit.Change{}, tools.BadArgument("reason", "Say why it need not be scanned.")
	}
	f, err := edit.LoadAssessed(c, "product_id", in.ProductID)
	if err != nil {
		return edit.Change{}, err
	}
	service, err := edit.FindService(c, f, in.Service)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Approve(c, in.Seen, f, edit.EventsAbout(service))
	if err != nil {
		return edit.Change{}, err
	}
	scopes, err := scopesToRetire(c, f, service, in.Scope)
	if err != nil {
		return edit.Change{}, err
	}

	base, err := patch.BaseOf(c, f)
	if err != nil {
		return edit.Change{}, err
	}
	if err := c.AuthorizeApproval(base.Facts); err != nil { // it changes what every version after the base needs
		return edit.Change{}, err
	}
	for _, scope := range scopes {
		retired := store.ScanScope{Service: service, Scope: scope}
		if err := c.RetireScanScope(f.Product.ID, base.Version.Name, retired); err != nil {
			return edit.Change{}, err
		}
	}
	if err := e.Record(scanScopesRetired{Service: service, Count: len(scopes)}, reason); err != nil {
		return edit.Change{}, err
	}
	if _, err := e.CompleteScanned(service, "each scope that is left has been scanned"); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// scopesToRetire returns the unscanned scopes that choice stands for. It refuses if there are none.
func scopesToRetire(c *tools.Context, f rules.Facts, service, choice string) ([]string, error) {
	unscanned, err := patch.UnscannedOf(c, f)
	if err != nil {
		return nil, err
	}
	isLeftAlone := func(scope string) bool { return choice != everyScope && scopeChoice(scope) != rules.Fold(choice) }
	scopes := slices.DeleteFunc(unscanned[service], isLeftAlone)
	if len(scopes) == 0 {
		title := tools.ProductVersionOf(f).Title()
		return nil, tools.Refuse(tools.NotFound, "%s lacks no %s run of such a scope.", title, service).On("scope")
	}
	return scopes, nil
}

func scopeChoice(scope string) string {
	if scope == "" {
		return unnamedScope
	}
	return rules.Fold(scope)
}

func retireScanForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if err := c.AuthorizeApproval(f); err != nil {
		return card.Form{}, err
	}
	scopes, err := scopesToRetire(c, f, in.Topic, everyScope)
	if err != nil {
		return card.Form{}, err
	}

	field := card.Field{Name: "scope", Label: "Scope", Kind: card.ChoiceField}
	for _, scope := range scopes[:min(len(scopes), maxScopeChoices)] {
		if choice := scopeChoice(scope); len(choice) <= maxChoiceLength {
			field.Options = append(field.Options, card.Option{Label: review.ScopeLabel(scope), Value: choice})
		}
	}
	if len(scopes) > 1 || len(field.Options) == 0 {
		all := card.Option{Label: "All " + card.Count(len(scopes), "scope") + " with no run", Value: everyScope}
		field.Options = append(field.Options, all)
	}

	const effect = "\nLater versions will need no run of this scope. Its open findings still count."
	seen := tools.SeenOf(c, f.Product)
	return card.Form{
		Title:     "Retire a scope",
		Submit:    "Retire",
		Intro:     append(tools.FormIntro(f, in.Topic), card.Plain(effect)),
		Arguments: card.Args{"product_id": in.About[0], "service": in.Topic, "seen": seen.Token},
		Fields:    []card.Field{field, tools.ReasonField(tools.SeenByAll)},
	}, nil
}

// maxChoiceLength is the longest value that a menu in Slack can have.
const maxChoiceLength = 150

// scanScopesRetired only counts the scopes, because their names are restricted.
type scanScopesRetired struct {
	Service string `json:"service"`
	Count   int    `json:"count"`
}

func (e scanScopesRetired) Describe(tools.Tense) store.Event {
	summary := "retired " + card.Count(e.Count, "scope") + " of " + e.Service
	return store.Event{Action: "scan_scopes_retired", Kind: store.EventService, Subject: e.Service, Summary: summary}
}
