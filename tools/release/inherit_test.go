package release_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func (f fixture) pipelineSBOM(scope string, purls ...string) evidence.Change {
	f.t.Helper()
	arguments := `{"product_id": "PROD-010", "evidence_type": "sbom", "version": "current",
		"scope": "` + scope + `", "file_id": "FILE_ID"}`
	call := f.TryFile(Pipeline(planner), "submit_evidence", arguments, "bom.json", scatest.SBOM(purls...))
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		f.t.Fatal(err)
	}
	return change
}

func TestAFixInANewerLineClearsNoPatchOfAnOlderOne(t *testing.T) {
	t.Parallel()
	f := signed(t)
	f.save(`"keeps_versions": true`)
	f.scan(map[string]string{"sql-injection": "error"})
	f.start("7.0")
	f.scan(nil)
	f.patch("7.0")
	Same(t, "live", f.live(), []string{"7.0 signed_off", "6.0 at_risk"})

	blocked := []string{"1 blocking test finding"}
	Same(t, "a patch of the newer line", f.preview("7.0.1").Obstacles, []string{})
	Same(t, "before it is started", f.obstacles("6.0.1"), blocked)
	f.start("6.0.1")
	Same(t, "once it is started", f.obstacles("6.0.1"), blocked)

	f.scan(nil)
	f.patch("6.0.1")
	Same(t, "live", f.live(), []string{"6.0.1 signed_off", "7.0 signed_off", "6.0 at_risk"})
}

func TestAPatchReleaseCannotDropAScopeOfTheLastVersion(t *testing.T) {
	t.Parallel()
	f := signedWithSBOM(t, router)
	worker := f.pipelineSBOM("worker", oldLogger).EvidenceID
	Same(t, "live", f.live(), []string{"6.0 at_risk"})

	f.start("6.0.1")
	f.pipelineSBOM("app", router)
	Same(t, "obstacles", f.obstacles("6.0.1"), []string{
		"SBOM: the last version's " + worker + " cannot be carried; send one for its scope, or have that scope retired",
	})
	f.review(worker, "retire")
	f.patch("6.0.1")
	Same(t, "live", f.live(), []string{"6.0.1 signed_off"})
}

func TestATrustedSBOMThatSaysLessClearsNothing(t *testing.T) {
	t.Parallel()
	const leftPad = "pkg:npm/left-pad@1.0.0"
	for _, test := range []struct {
		name   string
		purls  []string
		review rules.Review
		live   string
	}{
		{"most components are gone", []string{leftPad}, rules.ReviewPending, "6.0 at_risk"},
		{"a version is gone", []string{leftPad, newLogger, "pkg:npm/router"}, rules.ReviewPending, "6.0 at_risk"},
		{"the package is removed", []string{leftPad, newLogger}, rules.ReviewAccepted, "6.0 signed_off"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			f := signedWithSBOM(t, leftPad, newLogger, router)
			f.sync(loggerFlaw, parserFlaw, routerFlaw)
			change := f.pipelineSBOM("app", test.purls...)
			Same(t, "its review", change.Review, test.review)
			Same(t, "live", f.live(), []string{test.live})
		})
	}
}
