package toolstest

import (
	"slices"
	"strings"
	"testing"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/product"
)

// Sets of callers, for [Rights.Granted]. They are names from rightsCallers, separated by spaces.
const (
	// Admins includes an operator who acts with an admin's rights.
	Admins = "admin as-admin"
	// Approvers are the reviewers who act in their own name and have no stake in PROD-003.
	Approvers = "reviewer admin"
	Reviewers = "reviewer owning-reviewer " + Admins
	// Insiders are the reviewers and the owner of PROD-003.
	Insiders = "owner " + Reviewers
	Members  = "member stranger " + Insiders
	// AndModel is added to the set of a read tool: an admin's model may read, and may do nothing else.
	AndModel = " model"
	// AndPipeline is added to the set of a tool that the token of PROD-003 may call.
	AndPipeline = " pipeline"
)

// Carmen owns the sample's PROD-003, whose open assessment is ASM-002.
var rightsCallers = map[string]tools.Caller{
	"nobody":          {},
	"guest":           Person("carmen", tools.Outsider),
	"member":          Member,
	"stranger":        Bob,
	"owner":           Person("carmen", tools.Member),
	"reviewer":        Reviewer,
	"owning-reviewer": Person("carmen", tools.Reviewer),
	"admin":           Admin,
	"as-admin":        byOperator(Admin),
	"model":           Admin.Within(tools.Read),
	"pipeline":        Pipeline("PROD-003"),
	"other-pipeline":  Pipeline("PROD-005"),
}

func byOperator(c tools.Caller) tools.Caller {
	c.Operator = "root"
	return c
}

// Rights says who may make one call. Everyone else must be forbidden.
type Rights struct {
	// Arguments is a JSON object. It may be empty for none.
	Arguments string
	Granted   string
	// File, if set, comes with the call. Its id takes the place of FILE_ID in Arguments.
	File string
	// NoSample starts from an empty database, and not from the sample data.
	NoSample bool
	// Prepare, if set, runs before the call.
	Prepare func(*Fixture)
}

// CheckRights calls each of a subject's tools as every kind of caller. Every tool must have its row.
// A granted call must succeed. Any other must be forbidden, and audited as refused.
func CheckRights(t *testing.T, subject []tools.Definition, rows map[string]Rights) {
	t.Helper()
	if len(rows) > len(subject) {
		t.Errorf("there are %d rows for %d tools", len(rows), len(subject))
	}
	for _, tool := range subject {
		row, ok := rows[tool.Name]
		if !ok {
			t.Errorf("%s has no row in the table of rights", tool.Name)
			continue
		}
		t.Run(tool.Name, func(t *testing.T) {
			t.Parallel()
			row.check(t, tool)
		})
	}
}

func (r Rights) check(t *testing.T, tool tools.Definition) {
	var f *Fixture
	for name, who := range rightsCallers {
		if f == nil {
			f = r.newFixture(t)
		}
		refusal := r.call(f, who, tool.Name)
		log := f.Audit()
		outcome := log[len(log)-1].Outcome

		isGranted := slices.Contains(strings.Fields(r.Granted), name)
		isForbidden := refusal != nil && refusal.Code == tools.Forbidden && outcome == store.OutcomeRefused
		if isGranted && refusal != nil {
			t.Errorf("%s was refused: %v", name, refusal)
		}
		if !isGranted && !isForbidden {
			t.Errorf("%s got %v, audited as %s", name, refusal, outcome)
		}
		if refusal == nil && tool.Writes() {
			f = nil // the next caller must find the data unchanged
		}
	}
}

func (r Rights) newFixture(t *testing.T) *Fixture {
	newFixture := Sample
	if r.NoSample {
		newFixture = Empty
	}
	f := newFixture(t)
	if r.Prepare != nil {
		r.Prepare(f)
	}
	return f
}

func (r Rights) call(f *Fixture, who tools.Caller, tool string) *tools.Refusal {
	if r.File != "" {
		return f.TryFile(who, tool, r.Arguments, "file.md", r.File).Refusal
	}
	_, refusal := f.Try(who, tool, r.Arguments)
	return refusal
}

// StartNextVersion moves PROD-003 on to a version that has no assessment.
func StartNextVersion(f *Fixture) {
	f.Do(Admin, "save_product", `{"product_id": "PROD-003", "version": "8"}`)
}

// GiveCarmenAStake makes Carmen the owner of a sample owner's product for a moment, so that she may not approve in it.
func GiveCarmenAStake(owner string) func(*Fixture) {
	return func(f *Fixture) {
		found := f.Do(Admin, "list_products", `{"query": "`+owner+`@"}`).(product.List)
		id := found.Products[0].ProductID
		for _, name := range []string{"carmen", owner} {
			f.Do(Admin, "save_product", `{"product_id": "`+id+`", "owners": ["`+name+`@example.com"]}`)
		}
	}
}
