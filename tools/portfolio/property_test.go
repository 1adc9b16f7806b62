package portfolio_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

// arguments are those of a list.
type arguments map[string]any

func pick[T any](r *rand.Rand, all ...T) T { return all[r.IntN(len(all))] }

// addRandomProducts adds enough products to fill several of the loader's batches. Many leave questions unanswered.
func addRandomProducts(f *Fixture, r *rand.Rand) {
	for i := range 70 {
		answers := rules.Answers{}
		for _, field := range f.Settings.Policy.Fields() {
			answers[field] = pick(r, rules.Yes, rules.No, rules.No, rules.No, "")
		}
		request := card.NewRequest("save_product", arguments{
			"name":        fmt.Sprint("Random ", i),
			"type":        pick(r, "", "Backend Service", "backend-service", "Web Application"),
			"environment": pick(r, "", "AWS", "GCP"),
			"owners":      []string{pick(r, "alice@example.com", "bob@example.com")},
			"answers":     answers,
		})
		f.Do(Admin, request.Tool, string(request.Arguments))
		if r.IntN(2) == 0 {
			const format = `{"product_id": "Random %d", "target_date": "2027-01-%d"}`
			f.Do(Admin, "create_assessment", fmt.Sprintf(format, i, 10+r.IntN(20)))
		}
	}
}

// randomValues returns a value for each filter.
func randomValues(r *rand.Rand, policy *rules.Policy) arguments {
	evidence := append(policy.EvidenceNames(), "any")
	answers := rules.Answers{}
	for range 1 + r.IntN(2) {
		answers[pick(r, policy.Fields()...)] = pick(r, rules.Yes, rules.No, "")
	}
	values := arguments{
		"owner":            pick(r, "Alice", "bob@example.com", "none", "me"),
		"stage":            pick(r, rules.Stages...),
		"readiness":        pick(r, "READY", "NOT READY"),
		"status":           pick(r, "intake", "in_progress", "complete", "cancelled", "none"),
		"type":             pick(r, "Backend Service", "Web Application"),
		"environment":      pick(r, "AWS", "GCP"),
		"answers":          answers,
		"missing_evidence": pick(r, evidence...),
		"evidence":         pick(r, evidence...),
		"evidence_status":  pick(r, "missing", "pending", "accepted", "rejected", "expired", "waived", "submitted"),
		"service":          pick(r, policy.Services()...),
		"service_status":   pick(r, "not_started", "running", "blocked", "failed", "complete", "waived"),
		"waiting_on":       pick(r, "team", "security"),
		"due_before":       fmt.Sprint("2027-01-", 10+r.IntN(20)),
		"due_after":        fmt.Sprint("2027-01-", 10+r.IntN(20)),
	}
	for _, flag := range []string{"blocked", "overdue", "signed_off", "waived", "vulnerable", "unanswered"} {
		values[flag] = r.IntN(2) == 0
	}
	return values
}

// listed returns the ids of all the products that meet a filter, and how many are undecided.
func listed(f *Fixture, filter arguments, not ...string) (ids []string, undecided int) {
	request := card.NewRequest("list_products", filter).With("limit", 500).With("not", tools.OrEmpty(not))
	list := f.Do(Reviewer, request.Tool, string(request.Arguments)).(product.List)
	for _, p := range list.Products {
		ids = append(ids, p.ProductID)
	}
	return ids, list.Undecided
}

func TestAFilterItsNegationAndTheUndecidedCoverEveryProductOnce(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	f := Sample(t)
	addRandomProducts(f, r)
	f.Advance(10 * rules.Day)
	all, _ := listed(f, arguments{})

	everUndecided := map[string]bool{}
	for range 6 {
		values := randomValues(r, f.Settings.Policy)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			filter := arguments{name: values[name]}
			kept, undecided := listed(f, filter)
			others, undecidedOthers := listed(f, filter, name)

			distinct := slices.Compact(slices.Sorted(slices.Values(slices.Concat(kept, others))))
			Same(t, fmt.Sprint("distinct products of ", filter), len(distinct), len(kept)+len(others))
			Same(t, fmt.Sprint("undecided of ", filter), undecidedOthers, undecided)
			Same(t, fmt.Sprint("products of ", filter), len(distinct)+undecided, len(all))
			if undecided > 0 {
				everUndecided[name] = true
			}
		}
	}
	want := []string{"answers", "evidence", "missing_evidence", "service", "vulnerable"}
	delete(everUndecided, "evidence_status") // only for some of their values
	delete(everUndecided, "service_status")
	Same(t, "filters that can be undecided", slices.Sorted(maps.Keys(everUndecided)), want)
}

func TestTwoFiltersKeepWhatEachKeeps(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	f := Sample(t)
	addRandomProducts(f, r)

	for range 50 {
		values := randomValues(r, f.Settings.Policy)
		names := slices.Sorted(maps.Keys(values))
		a, b := pick(r, names...), pick(r, names...)
		if a == b || a+"_status" == b || b+"_status" == a {
			continue // a state and its requirement are one filter
		}
		first, _ := listed(f, arguments{a: values[a]})
		notSecond, _ := listed(f, arguments{b: values[b]}, b)
		want := slices.DeleteFunc(first, func(id string) bool { return !slices.Contains(notSecond, id) })

		filter := arguments{a: values[a], b: values[b]}
		got, _ := listed(f, filter, b)
		Same(t, fmt.Sprint(filter, " without ", b), tools.OrEmpty(got), tools.OrEmpty(want))
	}
}

func TestNoAnswerMakesAProductNeedWhatItWasListedAsNotNeeding(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(5, 6))
	f := Empty(t)
	addRandomProducts(f, r)
	policy := f.Settings.Policy

	for _, service := range policy.Services() {
		excused, _ := listed(f, arguments{"service": service}, "service")
		for _, id := range excused {
			answers := f.Do(Member, "get_product_info", `{"product_id": "`+id+`"}`).(product.Product).Answers
			for field, answer := range answers {
				answers[field] = cmp.Or(answer, rules.Yes)
			}
			isService := func(r rules.Requirement) bool { return r.Name == service }
			if slices.ContainsFunc(policy.Scope(answers).Services, isService) {
				t.Errorf("%s may still need %s", id, service)
			}
		}
		if len(excused) == 0 {
			t.Errorf("no product is excused from %s", service)
		}
	}
}
