package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/readiness"
	"prodsec/tools/record"
	. "prodsec/tools/toolstest"
)

// signedPlanner signs off the sample's PROD-010 with an SBOM, which it does not require. No feed has been tried.
func signedPlanner(t *testing.T) builds {
	b := builds{Fixture: Sample(t), t: t, product: "PROD-010"}
	b.review(b.sbom(Pipeline(b.product), 0).EvidenceID, "accept")
	b.LetNoComponentsStand(b.product)
	b.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	return b
}

func (b builds) write(change func(*store.Tx) error) {
	b.t.Helper()
	if err := b.DB.Write(b.t.Context(), change); err != nil {
		b.t.Fatal(err)
	}
}

func TestTheGateWaitsForTheAdvisories(t *testing.T) {
	t.Parallel()
	b := signedPlanner(t)
	cause := func() string {
		query := readiness.GateQuery{Product: b.product, Require: readiness.RequireSignOff}
		gate, err := query.Decide(b.Gate.Call(b.As(Pipeline(b.product)), query.Request()))
		if err != nil {
			t.Fatal(err)
		}
		return gate.Cause
	}
	Same(t, "before its feed is tried", cause(), readiness.CauseMatching)

	failure := store.FeedAttempt{At: b.Now(), Fault: &store.FeedFault{Feed: "npm", Cause: "it timed out"}}
	b.write(func(tx *store.Tx) error { return tx.SaveFeedAttempt("npm", failure) })
	Same(t, "on the SBOM that the reviewer saw", cause(), "")

	b.sbom(Pipeline(b.product), 1)
	Same(t, "on a trusted one", cause(), readiness.CauseMatching)
}

func TestVerifyFindsAPrunedFileUnderASignOff(t *testing.T) {
	t.Parallel()
	b := signedPlanner(t)
	all := b.assessment().Evidence
	signed := all[slices.IndexFunc(all, func(e rules.Evidence) bool { return e.Type == rules.SBOMType })]

	b.write(func(tx *store.Tx) error {
		if _, err := tx.PruneEvidence("an assessment with no sign-off", signed); err != nil {
			return err
		}
		return tx.Audit(store.AuditRecord{Tool: "submit_evidence", Outcome: store.OutcomeOK})
	})
	faults := b.Do(Admin, "verify_audit_log", `{}`).(record.Verification).Faults
	Same(t, "the fault is found", strings.Contains(strings.Join(faults, " "), signed.ID+" has been pruned"), true)
}
