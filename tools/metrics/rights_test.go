package metrics_test

import (
	"testing"

	"prodsec/tools/metrics"
	. "prodsec/tools/toolstest"
)

const lastQuarter = `{"from": "2026-10-01", "to": "2026-12-31"}`

func TestRights(t *testing.T) {
	CheckRights(t, metrics.Tools(), map[string]Rights{
		"get_report":      {Arguments: lastQuarter, Granted: Members + AndModel},
		"export_report":   {Arguments: lastQuarter, Granted: Members},
		"schedule_report": {Arguments: `{"channel": "C024BE91L", "period": "month"}`, Granted: Reviewers},
	})
}
