package owners_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/owners"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

// Bob owns the gateway.
const (
	gateway = `{"product_id": "PROD-002"}`
	grant   = `{"request_id": "OWN-001", "decision": "grant"}`
	decline = `{"request_id": "OWN-001", "decision": "decline"}`
)

func waiting(f *Fixture, who tools.Caller) int {
	return f.Do(who, "list_owner_requests", `{}`).(owners.List).Total
}

func TestAskingGivesNoAccessUntilItIsGranted(t *testing.T) {
	f := Sample(t)
	entries := f.Do(Bob, "get_history", gateway).(product.History).Total
	f.Do(Member, "request_ownership", gateway)
	f.Refused(tools.Forbidden, Member, "get_history", gateway)
	f.Refused(tools.Forbidden, Member, "decide_owner_request", grant)
	Same(t, "entries in the history", f.Do(Bob, "get_history", gateway).(product.History).Total, entries)
	seen := []int{waiting(f, Bob), waiting(f, Reviewer), waiting(f, Alice), waiting(f, Member)}
	Same(t, "waiting for the owner, a reviewer and two others", seen, []int{1, 1, 0, 0})

	f.Do(Bob, "decide_owner_request", grant)
	f.Do(Member, "get_history", gateway)
	f.Refused(tools.Conflict, Reviewer, "decide_owner_request", decline)
	f.Refused(tools.Conflict, Member, "request_ownership", gateway)
}

func TestARequestIsNotRepeatedUntilItLapses(t *testing.T) {
	for _, isDeclined := range []bool{false, true} {
		f := Sample(t)
		f.Do(Member, "request_ownership", gateway)
		if isDeclined {
			f.Do(Bob, "decide_owner_request", decline)
		}
		f.Advance(store.OwnerRequestLife - rules.Day)
		f.Refused(tools.Conflict, Member, "request_ownership", gateway)

		f.Advance(rules.Day)
		f.Refused(tools.Conflict, Bob, "decide_owner_request", grant)
		Same(t, "waiting", waiting(f, Bob), 0)
		f.Do(Member, "request_ownership", gateway)
	}
}

func TestRequestsAreLimitedByPersonAndByProduct(t *testing.T) {
	f := Sample(t)
	for n := 3; n <= 5; n++ {
		f.Do(Member, "request_ownership", fmt.Sprintf(`{"product_id": "PROD-%03d"}`, n))
		f.Do(Person(fmt.Sprint("asker", n), tools.Member), "request_ownership", gateway)
	}
	f.Refused(tools.Conflict, Member, "request_ownership", `{"product_id": "PROD-006"}`)
	f.Refused(tools.Conflict, Alice, "request_ownership", gateway)

	f.Advance(rules.Day)
	f.Do(Member, "request_ownership", gateway)
}

func TestAddingATeammate(t *testing.T) {
	f := Sample(t)
	f.Do(Member, "request_ownership", gateway)
	const member = `{"product_id": "PROD-002", "person": "Member@example.com"}`
	f.Do(Bob, "add_owner", member)
	Same(t, "waiting", waiting(f, Bob), 0)
	Same(t, "done again", f.Do(Member, "add_owner", member).(edit.Change).Done, []string{})
	f.Refused(tools.Invalid, Bob, "add_owner", `{"product_id": "PROD-002", "person": "Dana"}`)

	for n := 2; n < rules.MaxOwners; n++ {
		f.Do(Bob, "add_owner", fmt.Sprintf(`{"product_id": "PROD-002", "person": "mate%d@example.com"}`, n))
	}
	f.Refused(tools.Conflict, Bob, "add_owner", `{"product_id": "PROD-002", "person": "dana@example.com"}`)
}

func TestCards(t *testing.T) {
	f := Sample(t)
	const dana = `{"product_id": "PROD-002", "person": "Dana Okafor <dana@example.com>"}`
	f.GoldenForm(Bob, tools.FormRequest{Form: "add_owner", About: []string{"PROD-002"}})
	f.GoldenProposal(Bob, "add_owner", dana)
	f.GoldenCall(Bob, "add_owner", dana)

	const asking = `{"product_id": "PROD-002", "reason": "I have joined the team"}`
	f.GoldenCall(Bob, "list_owner_requests", `{}`, "empty")
	f.GoldenForm(Member, tools.FormRequest{Form: "request_ownership", About: []string{"PROD-002"}})
	f.GoldenProposal(Member, "request_ownership", asking)
	f.GoldenCall(Member, "request_ownership", asking)
	f.GoldenCall(Alice, "request_ownership", `{"product_id": "PROD-008"}`, "no_owner")
	f.GoldenCall(Bob, "get_owner_request", `{"request_id": "OWN-001"}`)
	f.GoldenCall(Reviewer, "list_owner_requests", `{}`)
	f.GoldenCall(Bob, "decide_owner_request", grant)
	f.GoldenCall(Reviewer, "decide_owner_request", `{"request_id": "OWN-002", "decision": "decline"}`, "declined")
}
