package queue_test

import (
	"crypto/rand"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

var carmen = Person("carmen", tools.Member)

// gather closes a batch of the party's notices, as the Slack door does, and returns the arguments of get_news.
func gather(t *testing.T, f *Fixture, party rules.Party) string {
	t.Helper()
	batch := rand.Text()
	err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
		if err := tx.NotifyOfLapses(party, 7*rules.Day); err != nil {
			return err
		}
		return tx.BatchNotices(party, batch)
	})
	if err != nil {
		t.Fatal(err)
	}
	return `{"batch": "` + batch + `", "party": "` + string(party) + `"}`
}

func TestWorklistCards(t *testing.T) {
	f := Sample(t)
	f.GoldenCall(Member, "get_worklist", `{}`, "empty")
	f.GoldenCall(Bob, "get_worklist", `{}`, "owner")
	f.GoldenCall(Reviewer, "get_worklist", `{}`, "reviewer")

	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	f.Do(Alice, "carry_evidence", `{"product_id": "PROD-001"}`)
	StartNextVersion(f)
	f.GoldenCall(Admin, "get_worklist", `{"offset": 7}`, "admin")
}

func TestNewsCards(t *testing.T) {
	f := Sample(t)
	grant := f.RequestWaiver(Alice, "PROD-001", "DAST", "2027-01-08")
	f.Do(carmen, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "threat_model", "text": "Version 2"}`)
	f.GoldenCall(Reviewer, "get_news", gather(t, f, rules.Security), "reviewer")

	f.Do(Reviewer, "decide_waiver", grant)
	f.GoldenCall(Alice, "get_news", gather(t, f, rules.Team), "owner")
}

func TestUnknownOwnersCard(t *testing.T) {
	f := Sample(t)
	f.Golden("unknown_owners", queue.UnknownOwnersCard(queue.UnknownOwners{
		Total: 2,
		Owners: []queue.UnknownOwner{{
			Person:        Bob.Person,
			Products:      []tools.ProductVersion{f.Readiness("PROD-002").ProductVersion},
			ProductsTotal: 4,
		}},
	}))
}
