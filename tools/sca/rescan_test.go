package sca_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestOwnersHearOfANewBlockingFindingOnce(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.accept(f.submit("PROD-010", oldLogger, parser))
	f.submit("PROD-010", oldLogger, parser, "pkg:npm/other@1.0.0")
	step := func(what string, alerts int, blocks string, exploited []string, records ...string) {
		t.Helper()
		f.sync(exploited, records...)
		f.checkFindings(what, "PROD-010", blocks)
		if got := f.alerts("PROD-010"); len(got) != alerts {
			t.Errorf("%s: %q", what, got)
		}
	}
	exploited := []string{"CVE-2027-0002"}
	withdrawn := strings.Replace(high, "{", `{"withdrawn": "2027-01-01T00:00:00Z", `, 1)

	step("the first sync", 1, oneBlocking, nil, critical)
	step("one that does not block", 1, oneBlocking, nil, critical, high)
	step("it comes to be exploited", 2, "2 blocking", exploited, critical, high)
	step("the same again", 2, "2 blocking", exploited, critical, high)
	step("it is withdrawn", 2, oneBlocking, exploited, critical, withdrawn)
	step("it comes back", 2, "2 blocking", exploited, critical, high)
	if got := f.alerts("PROD-010")[0]; !strings.HasSuffix(got, ": CVE-2027-0002 in parser 1.0.0") {
		t.Error(got)
	}
}

func TestOwnersHearNothingUntilEverySBOMIsMatched(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.submit("PROD-010", oldLogger)
	many := append(manyPackages(), oldLogger)
	f.submit("PROD-001", many...) // the newer is matched first, and fills a step
	gather := func(batch string) (products int) {
		err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
			if err := tx.BatchNotices(rules.Team, batch); err != nil {
				return err
			}
			notices, err := tx.NoticesInBatch(batch)
			products = len(notices)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return products
	}
	gather("before")

	var batches []int
	s := f.syncer(scatest.Feeds(t, nil, critical))
	s.Progress = func(stage string, _, _ int64) {
		if stage == "Matching SBOMs" {
			batches = append(batches, gather(fmt.Sprint(len(batches))))
		}
	}
	f.fetch(s, "npm")
	Same(t, "products with news after each step", batches, []int{0, 2, 0})
	if got := f.alerts("PROD-001"); len(got) != 1 {
		t.Errorf("its history has %q", got)
	}
}

func TestSBOMsThatAKilledSyncMissedAreCaughtUp(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync(nil, high)
	f.submit("PROD-010", oldLogger)
	ctx, cancel := context.WithCancel(f.As(Admin))
	s := f.syncer(scatest.Feeds(t, nil, critical))
	f.submit("PROD-002", manyPackages()...) // the newer is matched first, and fills a step
	s.Progress = func(stage string, _, _ int64) {
		if stage == "Matching SBOMs" {
			cancel()
		}
	}
	_, err := s.Sync(ctx)
	checkError(t, err, "not every SBOM")
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)

	done, err := f.syncer("").CatchUp(f.As(Admin))
	if err != nil {
		t.Fatal(err)
	}
	Same(t, "assessments with news", done.Alerted, 1)
	f.checkFindings("caught up", "PROD-010", oneBlocking)
}
