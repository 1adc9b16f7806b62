package report_test

import (
	"testing"

	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	CheckRights(t, report.Tools(), map[string]Rights{
		"list_blockers":       {Granted: Members + AndModel},
		"summarize_portfolio": {Granted: Members + AndModel},
		"snooze_blocker": {
			Arguments: `{"assessment_id": "ASM-002", "about": "threat_model", "until": "2027-01-09"}`,
			Granted:   Insiders,
		},
		"survey_blockers": {Granted: Members},
		"set_digest": {
			Arguments: `{"channel": "CPAY", "on": false}`,
			Granted:   Insiders,
			Prepare: func(f *Fixture) {
				f.Do(Admin, "save_product", `{"product_id": "PROD-003", "channel": "CPAY"}`)
			},
		},
	})
}
