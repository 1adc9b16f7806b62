package sca_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

func TestAThinSBOMBlocksUntilItIsWaived(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		purls []string
		want  []string
		party rules.Party
	}{
		"most": {purls: []string{newLogger, parser, ""}},
		"half": {
			purls: []string{newLogger, ""},
			want:  []string{"only 1 of its 2 components"},
			party: rules.Team,
		},
		"none": {
			purls: []string{"", "pkg:npm/secret-name"},
			want:  []string{"none of its components"},
			party: rules.Team,
		},
		"one ecosystem": {
			purls: []string{newLogger, parser, "pkg:cargo/secret-name@1.0.0"},
			want:  []string{"a whole ecosystem"},
			party: rules.Security,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := withRequiredSBOM(t)
			f.accept(
				f.submitBuild("large@1", "pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", "pkg:npm/c@1.0.0", "pkg:npm/d@1.0.0"),
			)
			f.accept(f.submitBuild("secret-scope@1", c.purls...))
			f.checkOutstanding("beside a whole one", c.want...)

			r := f.Readiness(planner)
			public := toJSON(t, r)
			if strings.Contains(public, "secret-") || strings.Contains(public, "crates") {
				t.Errorf("it tells everyone what is shipped: %s", public)
			}
			if c.want == nil {
				return
			}
			if b := r.BlockerDetails[0]; b.WaitingOn != c.party || r.Verdict != readiness.Ready {
				t.Errorf("%s, %+v", r.Verdict, b)
			}

			f.waiveSBOM()
			f.checkOutstanding("waived")
			done := f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`).(edit.Change).Done
			if !strings.Contains(done[0], "SBOM components") {
				t.Error("the record does not say what was not assessed:", done)
			}
			f.Advance(40 * rules.Day)
			f.checkOutstanding("the waiver lapses", "the waiver behind the sign-off has lapsed")
		})
	}
}

func TestAWaiverExcusesNoFinding(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.accept(f.submitBuild("app@1", oldLogger, ""))
	f.waiveSBOM()
	f.checkOutstanding("waived", oneBlocking)
}

func TestAThinScanCanBeWaivedWhereTheSBOMCannot(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.Settings.Policy = Policy(t, `evidence_rules: [{evidence: [sbom], basis: law}]`)
	f.Configure(f.Settings)
	f.Refused(tools.Invalid, Admin, "request_waiver", sbomWaiverRequest)

	thin := f.accept(f.submitBuild("firmware@1", ""))
	f.waiveSBOM()
	f.checkOutstanding("waived")
	f.review(thin, "withdraw")
	f.checkOutstanding("the SBOM itself is still needed", "rejected")
}
