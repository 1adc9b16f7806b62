package controls_test

import (
	"fmt"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

// evaluatedCoverage counts a service in the verdict of every product in service.
func evaluatedCoverage(t *testing.T, f *Fixture, service string) controls.Coverage {
	t.Helper()
	coverage := controls.Coverage{Service: service}
	err := f.DB.Read(t.Context(), func(tx *store.Tx) error {
		policy := f.Gate.Inspect(tx).Policy
		return tx.LoadEach(store.ProductList(), func(facts rules.Facts) {
			for _, check := range policy.Evaluate(facts, tx.Now).Services {
				if check.Name != service {
					continue
				}
				coverage.Required++
				if check.Record.Status == rules.ServiceComplete {
					coverage.Complete++
				} else if check.Met() {
					coverage.Waived++
				}
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return coverage
}

func TestAControlsCountsAgreeWithTheEvaluator(t *testing.T) {
	t.Parallel()
	f, portfolio := Varied(t, 200, 5)
	services := f.Settings.Policy.Services()
	policy := string(config.DefaultPolicy) + "services:\n"
	for _, name := range services {
		policy += fmt.Sprintf("  - {name: %q, controls: [AU-2]}\n", name)
	}
	f.Gate.SetPolicy(Policy(t, policy))
	check := func(when string) (waived int) {
		counted := getControl(f, "AU-2").Services
		Same(t, "the number of services", len(counted), len(services))
		for _, got := range counted {
			Same(t, got.Service+" "+when, got, evaluatedCoverage(t, f, got.Service))
			waived += got.Waived
		}
		return waived
	}

	if check("at first") == 0 {
		t.Fatal("no service is waived")
	}
	for _, p := range portfolio.Products[:10] {
		if !p.IsRetired() {
			f.Do(Reviewer, "retire_product", fmt.Sprintf(`{"product_id": %q, "reason": "Sold"}`, p.ID))
		}
	}
	check("after retirements")
	f.Advance(400 * rules.Day)
	check("after a year")
}
