package sca_test

import (
	"fmt"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
	"prodsec/tools/sca/scatest"
)

func TestSBOMsAreMatchedAgainInSharedRoundTrips(t *testing.T) {
	storetest.SkipUnlessPostgres(t)
	const sboms = 30
	syncTrips := func(products int) int {
		h := NewHarness(t, "")
		other := scatest.Advisory("CVE-2027-0002", "other", "2", "")
		h.MustRun("advisories", "sync", "--from", scatest.Feeds(t, nil, other))
		for i := range products {
			name := fmt.Sprint("Tool ", i)
			h.Call("save_product", fmt.Sprintf(`{"name": %q, "owners": ["alice@example.com"]}`, name))
			for _, scope := range []string{"api", "web"} {
				own := fmt.Sprintf("pkg:npm/%s@%d.0.0", scope, i)
				h.WriteFile("sbom.json", scatest.SBOM("pkg:npm/logger@2.14.1", own))
				h.MustRun("sbom", "add", name, "sbom.json", "--scope", scope)
			}
		}
		feeds := scatest.Feeds(t, nil, LoggerFlaw)
		trips := h.BehindProxy().Trips(func() { h.MustRun("advisories", "sync", "--from", feeds) })
		for i := range products {
			WantText(t, "the history", h.History(fmt.Sprint("Tool ", i)), "a new blocking vulnerability")
		}
		return len(trips)
	}
	one, many := syncTrips(1), syncTrips(sboms/2)
	t.Logf("%d round trips for two SBOMs, and %d for %d", one, many, sboms)
	if many-one >= sboms {
		t.Error("the SBOMs do not share their round trips")
	}
}
