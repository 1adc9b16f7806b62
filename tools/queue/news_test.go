package queue_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/queue"
	. "prodsec/tools/toolstest"
)

// toldOf names the tasks that a reviewer is told of in a batch.
func toldOf(f *Fixture, who tools.Caller, batch string) []string {
	var names []string
	for _, task := range f.Do(who, "get_news", batch).(queue.News).Tasks {
		names = append(names, task.AssessmentID+" "+string(task.Kind))
	}
	return names
}

// The fixture's clock stands still, so every task here arises at the same time. Only the notice tells them apart.
func TestReviewersAreToldOnlyOfTheTaskThatANoticeNames(t *testing.T) {
	f := Sample(t)
	f.RequestWaiver(Alice, "PROD-001", "DAST", "2027-02-01")
	Same(t, "first", toldOf(f, Reviewer, gather(t, f, rules.Security)), []string{"ASM-001 decide_waiver"})

	f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-001", "service": "SBOM Review", "status": "running"}`)
	f.Do(Alice, "submit_evidence", `{"product_id": "PROD-001", "evidence_type": "threat_model", "text": "Version 2"}`)
	Same(t, "second", toldOf(f, Reviewer, gather(t, f, rules.Security)), []string{"ASM-001 review_evidence"})
}

func TestWhoIsToldOfATask(t *testing.T) {
	f := Sample(t)
	grant := f.RequestWaiver(Reviewer, "PROD-001", "DAST", "2027-02-01")
	batch := gather(t, f, rules.Security)
	Same(t, "another reviewer", toldOf(f, Admin, batch), []string{"ASM-001 decide_waiver"})
	Same(t, "the reviewer who asked", toldOf(f, Reviewer, batch), nil)
	Same(t, "a reviewer who owns the product", toldOf(f, Person("alice", tools.Reviewer), batch), nil)
	Same(t, "a member", toldOf(f, Member, batch), nil)

	f.Do(Admin, "decide_waiver", grant)
	Same(t, "once it is done", toldOf(f, Admin, batch), nil)
}

func TestNewAnswersMayStartMoreTestingButANewOwnerDoesNot(t *testing.T) {
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-001", "owners": ["alice@example.com", "bob@example.com"]}`)
	Same(t, "a new owner", toldOf(f, Reviewer, gather(t, f, rules.Security)), nil)

	f.Do(Admin, "save_product", `{"product_id": "PROD-001", "answers": {"has_rest_api": false}}`)
	gather(t, f, rules.Security)
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "answers": {"has_rest_api": true}}`)
	Same(t, "a new answer", toldOf(f, Reviewer, gather(t, f, rules.Security)), []string{"ASM-001 start_testing"})
}
