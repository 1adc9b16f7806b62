package tools_test

import (
	"testing"

	"prodsec/store"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

type countRequest struct {
	DryRun bool `json:"dry_run,omitempty"`

	products int
}

func (r countRequest) IsDryRun() bool { return r.DryRun }

// withCounter adds a write whose plan counts the products. meanwhile runs once, when the first plan has been made.
func withCounter(f *Fixture, meanwhile func()) (plans *int) {
	plans = new(int)
	f.Configure(f.Settings, tools.Define(tools.Tool[countRequest, int]{
		Name:    "count",
		Class:   tools.Direct,
		Changes: true,
		Plan: func(c *tools.Context, in *countRequest) error {
			all, err := c.ListingsWithRetired()
			in.products = len(all)
			*plans++
			if *plans == 1 {
				meanwhile()
			}
			return err
		},
		Run: func(_ *tools.Context, in countRequest) (int, error) { return in.products, nil },
	}))
	return plans
}

func TestAPlanHoldsNoLockAndIsMadeAgainAfterAWrite(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	plans := withCounter(f, func() { f.Do(Admin, "save_product", `{"name": "Meanwhile"}`) })
	Same(t, "products", f.Do(Admin, "count", `{}`).(int), 1)
	Same(t, "plans", *plans, 2)
}

func TestAPlanOutlastsReadsAndRefusedWrites(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Admin, "save_product", `{"name": "Before"}`)
	plans := withCounter(f, func() {
		f.Readiness("Before")
		f.Refused(tools.Conflict, Admin, "save_product", `{"name": "Before"}`)
	})
	Same(t, "products", f.Do(Admin, "count", `{}`).(int), 1)
	Same(t, "plans", *plans, 1)
}

func TestADryRunIsAuditedAndTakesNoLock(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	withCounter(f, func() {})
	f.DuringWrite(func() { f.Do(Admin, "count", `{"dry_run": true}`) })
	records := f.Audit()
	last := records[len(records)-1]
	Same(t, "the last record", last.Tool, "count")
	Same(t, "its outcome", last.Outcome, store.OutcomeOK)
}
