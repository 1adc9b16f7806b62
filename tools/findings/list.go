package findings

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/portfolio"
)

// A Filter says which findings to list.
type Filter struct {
	ProductID string `json:"product_id,omitempty" jsonschema:"The product's id or exact name. Leave it out for all that you may see"`
	tools.VersionRef
	State    rules.FindingState `json:"state,omitempty" enum:"open,reported_fixed,fixed,accepted,false_positive,all" jsonschema:"By default, both open and reported_fixed"`
	Severity rules.Severity     `json:"severity,omitempty" enum:"critical,high,medium,low,info"`
	Service  string             `json:"service,omitempty" jsonschema:"Such as SAST or Penetration Testing"`
	Label    string             `json:"label,omitempty" max:"500" jsonschema:"Only in products with this label, as NAME=VALUE"`
	Overdue  bool               `json:"overdue,omitempty" jsonschema:"Only those that are open after their date"`
	Proposed bool               `json:"proposed,omitempty" jsonschema:"Only those whose suppression awaits a reviewer"`
	Like     string             `json:"like,omitempty" jsonschema:"A finding's id: only the findings in its group"`
}

const anyState rules.FindingState = "all"

// ListQuery is the arguments of list_findings.
type ListQuery struct {
	Filter
	tools.Paging
	GroupOffset int `json:"group_offset,omitempty" jsonschema:"How many groups to skip"`
}

// A List is the result of list_findings. The most urgent findings, and groups, come first.
type List struct {
	Findings []Finding `json:"findings"`
	tools.Paged
	// Groups are a page of all the findings that the filter selects, by rule.
	Groups     []Group     `json:"groups"`
	GroupsPage tools.Paged `json:"groups_page"`
	Blocking   int         `json:"blocking"`
	Filter     Filter      `json:"filters"`
	// Product is set if the list is of one product. Elsewhere then has its other versions with open findings.
	Product   *tools.ProductVersion `json:"product,omitempty"`
	Elsewhere []OpenInVersion       `json:"other_versions,omitempty"`
	// Settled counts the product's findings that are fixed, accepted or false positives.
	Settled int `json:"settled,omitempty"`

	// seen has the token of each of Findings.
	seen   []string
	rights rights
}

// A Group is the findings of one rule that have the same severity and stand the same way.
type Group struct {
	// First is the most urgent of them.
	First Finding `json:"first"`
	Count int     `json:"count"`
	// Seen ties a decision to the group as it is now.
	Seen string `json:"seen"`
}

// OpenInVersion counts a version's open findings.
type OpenInVersion struct {
	Version string `json:"version"`
	Open    int    `json:"open"`
}

const groupsPerPage = 10

var listFindings = tools.Define(tools.Tool[ListQuery, List]{
	Name: "list_findings",
	Description: "What scanners and testers found in a product, such as by SAST or a penetration test, with the " +
		"date by which to fix each. For known vulnerabilities in components, use list_vulnerabilities.",
	Class:     tools.Read,
	Run:       list,
	Card:      listCard,
	Commands:  []tools.Command{{Name: "/prodsec", Text: "findings"}},
	Help:      []tools.Help{{Ask: "/prodsec findings", Gives: "what testing found in your products"}},
	Questions: listQuestions,
})

func list(c *tools.Context, in ListQuery) (List, error) {
	if in.Like != "" {
		return listGroup(c, in)
	}
	if err := in.resolveService(c); err != nil {
		return List{}, err
	}
	versions, err := in.versions(c)
	if err != nil {
		return List{}, err
	}
	versions, err = in.narrowToLabel(c, versions)
	if err != nil {
		return List{}, err
	}
	found, err := in.load(c, versions)
	if err != nil {
		return List{}, err
	}
	return newList(c, in, versions, found)
}

// listGroup lists the findings that are like one, whatever their state.
func listGroup(c *tools.Context, in ListQuery) (List, error) {
	if in.Filter != (Filter{Like: in.Like, VersionRef: in.VersionRef}) {
		return List{}, tools.BadArgument("like", "like names one group, so give no other filter but the version.")
	}
	like, err := FindingRef{FindingID: in.Like, Version: in.Version}.locate(c)
	if err != nil {
		return List{}, err
	}
	found, err := groupOf(c, like)
	if err != nil {
		return List{}, err
	}
	in.Limit = cmp.Or(in.Limit, groupsPerPage)
	return newList(c, in, []rules.Facts{like.facts}, found)
}

// resolveService puts the service in the policy's spelling. A misspelt one must not look like one with no finding.
func (f *Filter) resolveService(c *tools.Context) error {
	if f.Service == "" {
		return nil
	}
	service, err := edit.FindService(c, rules.Facts{}, f.Service)
	if err != nil {
		return err
	}
	f.Service = service
	return nil
}

// versions loads the one version that the filter names, or else all in use that the caller may see.
func (f Filter) versions(c *tools.Context) ([]rules.Facts, error) {
	if f.ProductID != "" {
		named, err := loadAnyVersion(c, f.ProductID, f.Version)
		if err != nil {
			return nil, err
		}
		return []rules.Facts{named}, nil
	}
	if f.Version != "" {
		return nil, tools.BadArgument("product_id", "Say which product that version is of.")
	}
	if c.Caller.Role < tools.Reviewer {
		return c.OwnedVersionsWithTestFindings(c.Caller.Person)
	}
	return c.VersionsWithTestFindings()
}

// narrowToLabel keeps the versions of the products that have the filter's label, and puts that in its stored spelling.
func (f *Filter) narrowToLabel(c *tools.Context, versions []rules.Facts) ([]rules.Facts, error) {
	if f.Label == "" {
		return versions, nil
	}
	wanted, err := portfolio.CurrentLabels(c, f.Label)
	if err != nil {
		return nil, err
	}
	f.Label = wanted.String()
	lacksLabel := func(version rules.Facts) bool { return !version.Product.Labels.HasAll(wanted) }
	if f.ProductID != "" && lacksLabel(versions[0]) { // an empty list would say that it has no findings
		return nil, tools.BadArgument("label", "%s is not labelled %s.", versions[0].Product.Name, f.Label)
	}
	return slices.DeleteFunc(versions, lacksLabel), nil
}

// load returns the selected findings, in no order.
// A finding that is selected in several of the versions is returned for the first of them.
func (f Filter) load(c *tools.Context, versions []rules.Facts) ([]rules.TestFinding, error) {
	type listing struct{ index, place int } // in found, and of its version
	var found []rules.TestFinding
	listed := map[int]listing{} // by number
	err := c.EachTestFindingIn(versions, f.storedStates(), func(place int, finding *rules.TestFinding) {
		if !f.selects(c, finding) {
			return
		}
		twin, isListed := listed[finding.Number]
		switch {
		case !isListed:
			listed[finding.Number] = listing{index: len(found), place: place}
			found = append(found, *finding)
		case place < twin.place:
			listed[finding.Number] = listing{index: twin.index, place: place}
			found[twin.index] = *finding
		}
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// storedStates are those in which a selected finding can be stored. An acceptance may have ended.
func (f Filter) storedStates() []rules.FindingState {
	switch f.State {
	case anyState:
		return nil
	case "", rules.FindingOpen:
		return []rules.FindingState{rules.FindingOpen, rules.FindingReportedFixed, rules.FindingAccepted}
	default:
		return []rules.FindingState{f.State}
	}
}

func (f Filter) selects(c *tools.Context, found *rules.TestFinding) bool {
	state := found.StateAt(c.Now)
	hasState := f.State == anyState || f.State == state || f.State == "" && state.IsOpen()
	return hasState &&
		(f.Severity == "" || f.Severity == found.Severity) &&
		(f.Service == "" || rules.Fold(f.Service) == rules.Fold(found.Service)) &&
		(!f.Overdue || isOverdue(c, found)) &&
		(!f.Proposed || found.IsProposed(c.Now))
}

func newList(c *tools.Context, in ListQuery, versions []rules.Facts, found []rules.TestFinding) (List, error) {
	products := map[string]rules.Product{}
	for _, f := range versions {
		products[f.Product.ID] = f.Product
	}
	describe := func(f *rules.TestFinding) Finding { return findingOf(c, products[f.ProductID], f) }

	ranked := rankByUrgency(c, found)
	out := List{Findings: []Finding{}, Paged: tools.Paged{Total: len(found), Offset: in.Offset}, Filter: in.Filter}
	for _, r := range ranked {
		if r.blocks {
			out.Blocking++
		}
	}
	for _, r := range tools.PageOf(ranked, in.Page()) {
		out.Findings = append(out.Findings, describe(r.TestFinding))
		out.seen = append(out.seen, seenOf(c, *r.TestFinding))
	}

	groups := groupByRule(c, ranked)
	out.GroupsPage = tools.Paged{Total: len(groups), Offset: in.GroupOffset}
	out.Groups = []Group{}
	for _, members := range tools.PageOf(groups, store.Page{Offset: in.GroupOffset, Limit: groupsPerPage}) {
		out.Groups = append(out.Groups, Group{First: describe(members[0]), Count: len(members), Seen: members.seen(c)})
	}

	out.rights = rightsIn(c, versions)
	if in.ProductID == "" && in.Like == "" {
		return out, nil
	}
	if err := out.addProduct(c, versions[0]); err != nil {
		return List{}, err
	}
	return out, nil
}

func (l *List) addProduct(c *tools.Context, f rules.Facts) error {
	l.Product = new(tools.ProductVersionOf(f))
	l.Settled = f.Tests.Count(c.Now, rules.FindingFixed, rules.FindingAccepted, rules.FindingFalsePositive)
	others, err := otherVersions(c, f)
	if err != nil {
		return err
	}
	for _, other := range others {
		if open := other.Tests.Open(c.Now); open > 0 {
			l.Elsewhere = append(l.Elsewhere, OpenInVersion{Version: other.Version.Name, Open: open})
		}
	}
	return nil
}
