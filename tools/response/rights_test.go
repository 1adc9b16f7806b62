package response_test

import (
	"testing"

	"prodsec/tools/response"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	t.Parallel()
	affected := func(base *Fixture) {
		f := fixture{base, t}
		f.sync(flaw)
		f.submit("PROD-003", "", oldLogger)
	}
	told := func(f *Fixture) {
		affected(f)
		f.Do(Admin, "tell_owners", `{"id": "`+cve+`", "due": "2027-01-08", "products": "all"}`)
	}
	triaged := func(f *Fixture) {
		affected(f)
		fixture{f, t}.triage("PROD-003", "fixed", "")
	}

	CheckRights(t, response.Tools(), map[string]Rights{
		"tell_owners":    {Arguments: byFriday, Granted: Reviewers, Prepare: affected},
		"get_response":   {Arguments: aboutFlaw, Granted: Insiders + AndModel, Prepare: told},
		"set_fix_date":   {Arguments: byMonthEnd, Granted: Reviewers, Prepare: told},
		"close_response": {Arguments: aboutFlaw, Granted: Reviewers, Prepare: told},
		"export_vex":     {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders, Prepare: triaged},
		"get_fix_request": {
			Arguments: `{"id": "` + cve + `", "round": 1}`,
			Granted:   "owner owning-reviewer",
			Prepare:   told,
		},
		"answer_fix_request": {
			Arguments: `{"id": "` + cve + `", "product_id": "PROD-003", "answer": "fixing"}`,
			Granted:   Insiders,
			Prepare:   told,
		},
	})
}
