package portfolio_test

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/product"
	"prodsec/tools/queue/queuetest"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func TestTheIndexAlwaysAgreesWithTheEvaluator(t *testing.T) {
	t.Parallel()
	succeeded := map[string]int{}
	for seed := range uint64(2) {
		f, generated := Varied(t, 60, seed)
		s := newSimulation(t, f, seed)
		s.succeeded = succeeded
		for i, p := range generated.Products {
			if p.AssessmentID != "" || i%20 == 0 {
				s.products = append(s.products, p.ID)
			}
		}
		s.sync(rules.Facts{})
		for step := range 150 {
			done := s.act()
			s.checkEntries(fmt.Sprintf("seed %d, step %d, %s", seed, step, done))
			if step%30 == 0 {
				s.checkLists(pick(s.Rand, Reviewer, Bob))
				queuetest.CheckWorklist(t, f, Reviewer)
			}
			if t.Failed() {
				return
			}
			if s.IntN(5) > 0 {
				s.RefreshIndex()
			}
		}
	}
	for _, a := range actions {
		if succeeded[a.name] == 0 {
			t.Errorf("%s never succeeded, so it was not tested", a.name)
		}
	}
}

func (s *simulation) entries(rebuild bool) map[string]string {
	return inspect(s, func(c *tools.Context) (map[string]string, error) { return c.IndexEntries(rebuild) })
}

// checkEntries compares what a reader takes from each part of the index with what the facts give.
func (s *simulation) checkEntries(when string) {
	s.tb.Helper()
	if got, want := s.entries(false), s.entries(true); !maps.Equal(got, want) {
		Same(s.tb, "the index after "+when, got, want)
	}
}

func call[T any](s *simulation, who tools.Caller, tool string, given arguments, page store.Page) T {
	request := card.NewRequest(tool, given).With("offset", page.Offset).With("limit", page.Limit)
	return s.Do(who, tool, string(request.Arguments)).(T)
}

// An outline is what a list has selected.
type outline struct {
	IDs              []string
	Total, Undecided int
}

func outlineOf(ids []string, f portfolio.Filtered) outline { return outline{ids, f.Total, f.Undecided} }

func (s *simulation) checkLists(who tools.Caller) {
	w := inspect(s, loadWorld)
	for _, filter := range s.plainFilters(w, who) {
		page := store.Page{Offset: pick(s.Rand, 0, 0, 3), Limit: pick(s.Rand, 2, 25)}
		s.checkProducts(w, who, filter, page)
		if filter.arguments["query"] != nil {
			continue
		}
		s.checkAssessments(w, who, filter, page)
		// These choose blockers, and not products.
		given := filter.arguments
		if cmp.Or(given["waiting_on"], given["service"], given["missing_evidence"]) == nil {
			s.checkBlockers(w, who, filter, page)
		}
	}

	unnamed := func(g portfolio.Group) string {
		g.Name = ""
		return string(card.NewRequest("", g).Arguments)
	}
	sorted := func(groups []portfolio.Group) []string {
		return slices.Sorted(slices.Values(tools.Convert(groups, unnamed)))
	}
	groupings := []string{portfolio.ByState, portfolio.ByOwner, portfolio.ByService, portfolio.ByMissingEvidence}
	for _, by := range groupings {
		got := call[portfolio.Summary](s, who, "summarize_portfolio", arguments{"group_by": by}, store.Page{Limit: 500})
		Same(s.tb, "the groups by "+by, sorted(got.Groups), sorted(w.summarize(by)))
		Same(s.tb, "all products", unnamed(got.All), unnamed(w.count(w.products, w.earlier)))
	}
}

func (s *simulation) checkProducts(w *world, who tools.Caller, filter plainFilter, page store.Page) {
	got := call[product.List](s, who, "list_products", filter.arguments, page)
	gotIDs := tools.Convert(got.Products, func(m portfolio.Match) string { return m.ProductID })
	kept, undecided := filter.keep(w.products)
	ids := tools.Convert(tools.PageOf(kept, page), func(v version) string { return v.Product.ID })
	want := outline{ids, len(kept), undecided}
	Same(s.tb, fmt.Sprint("products ", filter.arguments), outlineOf(gotIDs, got.Filtered), want)
}

func (s *simulation) checkAssessments(w *world, who tools.Caller, filter plainFilter, page store.Page) {
	got := call[assessment.List](s, who, "list_assessments", filter.arguments, page)
	gotIDs := tools.Convert(got.Assessments, func(m portfolio.Match) string { return m.AssessmentID })
	kept, undecided := filter.keep(w.assessments)
	ids := tools.Convert(tools.PageOf(kept, page), func(v version) string { return v.a.ID })
	want := outline{ids, len(kept), undecided}
	Same(s.tb, fmt.Sprint("assessments ", filter.arguments), outlineOf(gotIDs, got.Filtered), want)
}

func (s *simulation) checkBlockers(w *world, who tools.Caller, filter plainFilter, page store.Page) {
	got := call[report.BlockerList](s, who, "list_blockers", filter.arguments, page)
	name := func(b report.PortfolioBlocker) string { return nameBlocker(b.AssessmentID, b.Blocker) }
	gotNames := tools.Convert(got.Blockers, name)
	blocked := slices.DeleteFunc(slices.Clone(w.active), func(v version) bool { return len(v.actionable) == 0 })
	kept, undecided := filter.keep(blocked)
	names := blockersOf(kept)
	want := outline{tools.PageOf(names, page), len(names), undecided}
	Same(s.tb, fmt.Sprint("blockers ", filter.arguments), outlineOf(gotNames, got.Filtered), want)

	isAssessed := func(v version) bool { return v.Assessment != nil }
	unassessed, _ := filter.keep(slices.DeleteFunc(slices.Clone(w.products), isAssessed))
	Same(s.tb, fmt.Sprint("unassessed ", filter.arguments), got.Unassessed.Total, len(unassessed))
}

// simulateSample visits the sample after each of many actions.
func simulateSample(t *testing.T, visit func(*simulation)) *simulation {
	s := newSimulation(t, Sample(t), 7, "PROD-001", "PROD-002", "PROD-003", "PROD-004", "PROD-005")
	for range 100 {
		s.act()
		visit(s)
	}
	return s
}

// formatDigests has the digest of the index's entries, through one simulation, under each [tools.IndexFormat].
var formatDigests = map[int]string{
	1: "61cedbcd2d9e1450",
	2: "61cedbcd2d9e1450", // the same entries, on other pages
}

func TestTheIndexFormatChangesWithItsContent(t *testing.T) {
	t.Parallel()
	hash := sha256.New()
	simulateSample(t, func(s *simulation) { hash.Write(fmt.Appendln(nil, s.entries(true))) })
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != formatDigests[tools.IndexFormat] {
		t.Errorf("the index's entries have changed; raise tools.IndexFormat, and add it to formatDigests with %q", got)
	}
}

func TestTheIndexReadsOnlyTablesThatHaveTriggers(t *testing.T) {
	t.Parallel()
	original := simulateSample(t, func(*simulation) {})
	original.RefreshIndex()
	path := filepath.Join(t.TempDir(), "backup.db")
	must(t, original.DB.Backup(t.Context(), path))

	db, err := store.Open(t.Context(), path, original.Now)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	gate := tools.NewGate(db, tools.Settings{Policy: original.Gate.Policy(), Zone: time.UTC}, original.Log())
	copied := newSimulation(t, &Fixture{DB: db, Gate: gate}, 0)
	Same(t, "the index of a backup", copied.entries(false), original.entries(false))
	must(t, gate.RefreshIndex(t.Context()))

	raw, err := sql.Open("sqlite", path)
	must(t, err)
	defer func() { must(t, raw.Close()) }()
	// A change of findings comes with one of their inventory. The history gives only the revision, which is not used.
	const dropOthers = `
		SELECT string_agg('DROP TABLE ' || name, '; ') FROM sqlite_master
		WHERE type = 'table' AND name NOT IN (SELECT tbl_name FROM sqlite_master WHERE type = 'trigger')
			AND name NOT IN ('findings', 'history', 'standing_basis', 'standing_pages', 'stale_products')`
	var script string
	must(t, raw.QueryRowContext(t.Context(), dropOthers).Scan(&script))
	_, err = raw.ExecContext(t.Context(), script+"; DELETE FROM history")
	must(t, err)
	Same(t, "the index without the other tables", copied.entries(true), original.entries(true))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
