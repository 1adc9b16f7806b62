package evidence_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/record"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// builds uploads to one of the sample's products.
type builds struct {
	*Fixture
	t       *testing.T
	product string
}

// newBuilds uploads to PROD-001, which Alice owns.
func newBuilds(t *testing.T) builds { return builds{Fixture: Sample(t), t: t, product: "PROD-001"} }

var ci = Pipeline("PROD-001")

func (b builds) upload(who tools.Caller, evidenceType, content string) evidence.Change {
	b.t.Helper()
	arguments := fmt.Sprintf(`{"product_id": %q, "evidence_type": %q, "file_id": "FILE_ID"}`, b.product, evidenceType)
	change, err := tools.Value[evidence.Change](b.TryFile(who, "submit_evidence", arguments, "file", content))
	if err != nil {
		b.t.Fatal(err)
	}
	return change
}

func (b builds) sbom(who tools.Caller, n int) evidence.Change {
	b.t.Helper()
	return b.upload(who, rules.SBOMType, scatest.SBOM(fmt.Sprintf("pkg:npm/app@1.0.%d", n)))
}

func (b builds) review(id, decision string) {
	b.t.Helper()
	b.Do(Reviewer, "review_evidence", fmt.Sprintf(`{"evidence_id": %q, "decision": %q, "reason": "x"}`, id, decision))
}

func (b builds) assessment() *rules.Assessment {
	b.t.Helper()
	f, err := store.ReadValue(b.t.Context(), b.DB, func(tx *store.Tx) (rules.Facts, error) {
		return tx.Product(b.product)
	})
	if err != nil {
		b.t.Fatal(err)
	}
	return f.Assessment
}

func (b builds) isStored(id string) bool {
	_, refusal := b.Try(Reviewer, "get_evidence_file", `{"evidence_id": "`+id+`"}`)
	return refusal == nil
}

func TestAnSBOMWithAnotherSerialNumberAndTimeIsTheSame(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	stamped := func(n int, version string) string {
		const head = `{"serialNumber": "urn:uuid:3e671687-395b-41f5-a30f-a58921a69b7%d", "metadata": {
			"timestamp": "2027-01-0%[1]dT00:00:00Z", "component": {"name": "api", "version": %q}},`
		return fmt.Sprintf(head, n, version) + strings.TrimPrefix(scatest.SBOM("pkg:npm/app@1.0.0"), "{")
	}

	first := b.upload(ci, "sbom", stamped(1, "1"))
	for n, who := range []tools.Caller{ci, Alice, ci, Alice} {
		if n == 2 {
			b.review(first.EvidenceID, "accept")
		}
		again := b.upload(who, "sbom", stamped(n+2, "1"))
		Same(t, "the evidence", again.EvidenceID, first.EvidenceID)
		Same(t, "what was done", again.Done, []string{})
	}
	Same(t, "another build is new", len(b.upload(ci, "sbom", stamped(1, "2")).Done), 1)
}

func TestWhoseSBOMsTakeEffect(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	first := b.sbom(ci, 0)
	Same(t, "the first of a scope", first.Review, rules.ReviewPending)
	b.review(first.EvidenceID, "accept")

	inAnothersName := Reviewer
	inAnothersName.Operator = "root"
	for n, c := range []struct {
		who  tools.Caller
		want rules.Review
	}{
		{ci, rules.ReviewAccepted},
		{Reviewer, rules.ReviewAccepted},
		{Alice, rules.ReviewPending},
		{Person("alice", tools.Reviewer), rules.ReviewPending},
		{inAnothersName, rules.ReviewPending},
		{Reviewer.Within(tools.Read | tools.Write), rules.ReviewPending},
	} {
		Same(t, fmt.Sprint("upload ", n), b.sbom(c.who, n+1).Review, c.want)
	}

	b.Do(Admin, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	next := b.sbom(ci, 0)
	Same(t, "in the next version", next.Review, rules.ReviewAccepted)

	b.Advance(time.Minute)
	b.review(next.EvidenceID, "reject")
	Same(t, "the rejected content again", b.sbom(ci, 0).EvidenceID, next.EvidenceID)
	Same(t, "after a rejection", b.sbom(ci, 1).Review, rules.ReviewPending)
}

func TestAPipelinesOtherEvidenceAlwaysWaits(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	first := b.upload(ci, "threat_model", "One")
	b.review(first.EvidenceID, "accept")
	Same(t, "the same again", b.upload(ci, "threat_model", "One").EvidenceID, first.EvidenceID)

	owners := b.upload(Alice, "threat_model", "By hand")
	second := b.upload(ci, "threat_model", "Two")
	third := b.upload(ci, "threat_model", "Three")
	waiting := tools.Convert(b.assessment().Unreviewed(), func(e rules.Evidence) string { return e.ID })
	Same(t, "what waits", waiting, []string{owners.EvidenceID, third.EvidenceID})

	accept := `{"evidence_id": "` + second.EvidenceID + `", "decision": "accept"}`
	refusal := b.Refused(tools.NotFound, Reviewer, "review_evidence", accept)
	Same(t, "an old button says why", strings.Contains(refusal.Message, "A newer upload has replaced"), true)
}

func TestAnOwnersSBOMTakesOverTheTaskButClearsNothing(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	first := b.sbom(Alice, 1)
	second := b.sbom(Alice, 2)
	Same(t, "tasks", len(b.assessment().Unreviewed()), 1)
	Same(t, "SBOMs whose findings count", len(b.assessment().Scans), 2)

	b.review(second.EvidenceID, "accept")
	b.sbom(Alice, 3)
	Same(t, "the superseded one is stored", b.isStored(first.EvidenceID), false)
	Same(t, "the accepted one is stored", b.isStored(second.EvidenceID), true)
}

func TestTheSameSBOMRenewsItselfBeforeItLapses(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	policy := strings.Replace(string(config.DefaultPolicy), "title: SBOM\n", "title: SBOM\n    valid_days: 30\n", 1)
	b.Configure(tools.Settings{Policy: Policy(t, policy), Zone: time.UTC})
	first := b.sbom(ci, 1)
	b.review(first.EvidenceID, "accept")

	b.Advance(14 * rules.Day)
	Same(t, "early on", b.sbom(ci, 1).EvidenceID, first.EvidenceID)
	b.Advance(rules.Day)
	renewed := b.sbom(ci, 1)
	Same(t, "halfway", len(renewed.Done), 1)
	Same(t, "its review", renewed.Review, rules.ReviewAccepted)
}

func TestPruningKeepsTheRecordWhole(t *testing.T) {
	t.Parallel()
	b := newBuilds(t)
	b.product = "PROD-010"
	upload := func(n int) string { return b.sbom(Pipeline(b.product), n).EvidenceID }

	reviewed := upload(0)
	b.review(reviewed, "accept")
	b.LetNoComponentsStand(b.product)
	before := upload(1)
	upload(2)
	signed := upload(1) // the file that was pruned is stored again
	b.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	after := upload(3)
	b.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "PROD-010", "reason": "x"}`)
	last := upload(4)

	stored := tools.Convert([]string{reviewed, before, signed, after, last}, b.isStored)
	Same(t, "what is stored", stored, []bool{true, false, true, false, true})
	verification := b.Do(Admin, "verify_audit_log", `{}`).(record.Verification)
	Same(t, "faults", verification.Faults, []string{})
}
