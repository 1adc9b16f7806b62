package tools_test

import (
	"testing"
	"testing/synctest"
	"time"

	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// builds counts the products that productNames has been built for.
var builds int

var productNames = tools.NewIndex("names for a test",
	func(_ *tools.Context, versions []tools.IndexedVersion) ([]string, error) {
		builds++
		return []string{versions[0].Product.Name}, nil
	},
	(*codec.Coder).String)

// readNames returns the indexed names by product id, and how many of them were not stored.
func readNames(t *testing.T, f *Fixture) (names map[string]string, built int) {
	t.Helper()
	builds = 0
	names = map[string]string{}
	err := f.DB.Read(t.Context(), func(tx *store.Tx) error {
		return productNames.Each(f.Gate.Inspect(tx), func(id string, entries []string) { names[id] += entries[0] })
	})
	if err != nil {
		t.Fatal(err)
	}
	return names, builds
}

func TestOnlyStaleProductsAreEvaluated(t *testing.T) {
	f := Sample(t)
	want, built := readNames(t, f)
	Same(t, "built with no index", built, 10)
	check := func(when string, wantBuilt int) {
		t.Helper()
		got, built := readNames(t, f)
		Same(t, "names "+when, got, want)
		Same(t, "built "+when, built, wantBuilt)
	}

	f.RefreshIndex()
	check("after a refresh", 0)

	f.Do(Admin, "save_product", `{"product_id": "PROD-002", "name": "Kraken"}`)
	want["PROD-002"] = "Kraken"
	check("after a write", 1)
	f.RefreshIndex()
	check("after another refresh", 0)

	f.Gate.SetPolicy(Policy(t, "base_evidence: [sbom]"))
	check("under another policy", 10)
	f.RefreshIndex()
	check("after a refresh under that", 0)
}

func TestAnotherReleaseDoesNotUseTheIndex(t *testing.T) {
	f := Sample(t)
	f.RefreshIndex()

	settings := f.Settings
	settings.Release = "2.0.0"
	f.Configure(settings)
	_, built := readNames(t, f)
	Same(t, "built", built, 10)
}

func TestACommandThatExitsDoesNotWaitToRefresh(t *testing.T) {
	f := Sample(t)
	f.DuringWrite(func() { f.Gate.LeaveIndexFresh(t.Context()) })
	_, built := readNames(t, f)
	Same(t, "built after a busy exit", built, 10)

	f.Gate.LeaveIndexFresh(t.Context())
	_, built = readNames(t, f)
	Same(t, "built after a quiet exit", built, 0)
}

func TestAProcessBesideServeLeavesItTheIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := Sample(t)
		beside := tools.NewGate(f.DB, tools.Settings{Policy: Policy(t, "base_evidence: [sbom]")}, f.Log())
		go beside.KeepOwnIndexFresh(t.Context())
		time.Sleep(time.Minute)

		f.RefreshIndex()
		time.Sleep(time.Minute)
		_, built := readNames(t, f)
		Same(t, "built", built, 0)
	})
}
